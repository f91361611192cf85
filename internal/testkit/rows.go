package testkit

import (
	"fmt"
	"math"
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// Float is a float's bits, so that NaNs and zeros compare exactly.
type Float struct {
	Width int
	Bits  uint64
}

// Rows returns the rows of batches as plain values, each row a map from column name to Value.
func Rows(batches ...arrow.RecordBatch) []any {
	rows := []any{}
	for _, batch := range batches {
		for i := range int(batch.NumRows()) {
			row := map[string]any{}
			for c, column := range batch.Columns() {
				row[batch.ColumnName(c)] = Value(column, i)
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// Value returns a value that owns its memory and does not depend on the array's layout: nil,
// a map for a struct, []any for a list or a map's entries, a Float, a string for text, binary
// and a decimal's unscaled digits, an int64, a uint64 or a bool.
func Value(values arrow.Array, i int) any {
	if values.DataType().ID() == arrow.NULL || values.IsNull(i) {
		return nil
	}
	switch values := values.(type) {
	case array.ExtensionArray:
		return Value(values.Storage(), i)
	case *array.Dictionary:
		return Value(values.Dictionary(), values.GetValueIndex(i))
	case *array.Struct:
		fields := map[string]any{}
		for f, field := range values.DataType().(*arrow.StructType).Fields() {
			fields[field.Name] = Value(values.Field(f), i)
		}
		return fields
	case array.ListLike:
		elements := []any{}
		for at, end := values.ValueOffsets(i); at < end; at++ {
			elements = append(elements, Value(values.ListValues(), int(at)))
		}
		return elements
	case *array.Float16:
		return Float{16, uint64(values.Value(i).Uint16())}
	case *array.Float32:
		return Float{32, uint64(math.Float32bits(values.Value(i)))}
	case *array.Float64:
		return Float{64, math.Float64bits(values.Value(i))}
	case *array.Decimal32:
		return fmt.Sprint(int32(values.Value(i)))
	case *array.Decimal64:
		return fmt.Sprint(int64(values.Value(i)))
	case *array.Decimal128:
		return values.Value(i).BigInt().String()
	case *array.Decimal256:
		return values.Value(i).BigInt().String()
	case interface{ Value(int) string }:
		return string([]byte(values.Value(i)))
	case interface{ Value(int) []byte }:
		return string(values.Value(i))
	}
	value := reflect.ValueOf(values).MethodByName("Value").Call([]reflect.Value{reflect.ValueOf(i)})[0]
	switch {
	case value.CanInt():
		return value.Int()
	case value.CanUint():
		return value.Uint()
	}
	return value.Interface()
}

// Diff describes the first row in which two results differ, or returns "".
func Diff(want, got []any) string {
	for i := range min(len(want), len(got)) {
		if !reflect.DeepEqual(want[i], got[i]) {
			return fmt.Sprintf("row %d:\nwant %.2000s\n got %.2000s", i, fmt.Sprint(want[i]), fmt.Sprint(got[i]))
		}
	}
	if len(want) != len(got) {
		return fmt.Sprintf("want %d rows, got %d", len(want), len(got))
	}
	return ""
}
