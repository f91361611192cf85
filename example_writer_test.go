package inlay_test

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inlay-go/inlay"
)

func taggedRows(rows string) arrow.RecordBatch {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "id", Type: arrow.PrimitiveTypes.Int64},
		{Name: "tags", Type: arrow.ListOf(arrow.BinaryTypes.String)},
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
	if err != nil {
		log.Fatal(err)
	}
	return batch
}

func ExampleNewWriter() {
	batch := taggedRows(`[{"id": 1, "tags": ["red", "new"]}, {"id": 2, "tags": []}]`)

	var out bytes.Buffer
	w, err := inlay.NewWriter(&out, batch.Schema(),
		inlay.Compression(inlay.Zstd),
		inlay.Column("id", inlay.Encode(inlay.DeltaBinaryPacked)),
		inlay.Column("tags", inlay.BloomFilter(0.01)),
		inlay.SortedBy("id"))
	if err != nil {
		log.Fatal(err)
	}
	defer w.Abort()
	if err := w.Write(batch); err != nil {
		log.Fatal(err)
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}

	file, err := inlay.NewFile(bytes.NewReader(out.Bytes()), int64(out.Len()))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(file.NumRows(), "rows")
	// Output: 2 rows
}

func ExampleMessage() {
	batch := taggedRows(`[{"id": 1, "tags": ["red"]}, {"id": 2, "tags": ["new", null]}]`)

	w, err := inlay.NewWriter(io.Discard, batch.Schema(),
		inlay.Message(`message Item { required int32 id = 1; repeated string tags = 2; }`))
	if err != nil {
		log.Fatal(err)
	}
	defer w.Abort()
	fmt.Println(w.Write(batch))
	// Output: row 1, column tags: a null in a required field
}
