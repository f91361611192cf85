package testkit

import (
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Field returns a nullable field.
func Field(name string, kind arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: kind, Nullable: true}
}

// Array returns the values of a JSON list.
func Array(kind arrow.DataType, json string) arrow.Array {
	values, _, err := array.FromJSON(memory.DefaultAllocator, kind, strings.NewReader(json))
	return Must(values, err)
}

// Batch returns the rows of a JSON list of objects.
func Batch(json string, fields ...arrow.Field) arrow.RecordBatch {
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema(fields, nil), strings.NewReader(json))
	return Must(batch, err)
}

// OneColumn returns a batch of one nullable column.
func OneColumn(name string, values arrow.Array) arrow.RecordBatch {
	rows := arrow.NewSchema([]arrow.Field{Field(name, values.DataType())}, nil)
	return array.NewRecordBatch(rows, []arrow.Array{values}, int64(values.Len()))
}
