package inlay_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inlay-go/inlay"
	"github.com/inlay-go/inlay/filter"
)

func ExampleWriteFile() {
	type Order struct {
		ID    int64     `parquet:"id"`
		Day   time.Time `parquet:"day,date"`
		Cents int64     `parquet:"total,decimal(2:12)"`
		Items []string  `parquet:"items,dict"`
	}
	folder, err := os.MkdirTemp("", "orders")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	name, day := filepath.Join(folder, "orders.parquet"), time.Date(2025, 6, 1, 0, 0, 0, 0, time.UTC)

	orders := []Order{{1, day, 1234, []string{"tea", "cup"}}, {2, day, 250, nil}}
	if err := inlay.WriteFile(name, orders, inlay.Compression(inlay.Zstd)); err != nil {
		log.Fatal(err)
	}

	// Another struct reads only the columns that it names, and converts what fits.
	type Summary struct {
		ID    int
		Total float64
	}
	summaries, err := inlay.ReadFile[Summary](context.Background(), name)
	fmt.Println(summaries, err)
	// Output: [{1 12.34} {2 2.5}] <nil>
}

func ExampleNewRowWriter() {
	type Square struct{ N, Area int }
	var data bytes.Buffer
	w, err := inlay.NewRowWriter[Square](&data)
	if err != nil {
		log.Fatal(err)
	}
	defer w.Abort()
	for n := range 100 {
		if err := w.Write(Square{n, n * n}); err != nil {
			log.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}

	file, err := inlay.NewFile(bytes.NewReader(data.Bytes()), int64(data.Len()))
	if err != nil {
		log.Fatal(err)
	}
	large, err := filter.Parse("Area > 9500")
	if err != nil {
		log.Fatal(err)
	}
	for square, err := range inlay.Rows[Square](context.Background(), file, inlay.Where(large)) {
		fmt.Println(square, err)
	}
	// Output:
	// {98 9604} <nil>
	// {99 9801} <nil>
}

func ExampleRowSchema() {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "city", Type: arrow.BinaryTypes.String},
		{Name: "floors", Type: arrow.PrimitiveTypes.Uint8, Nullable: true},
	}, nil)
	w, err := inlay.NewRowWriter[map[string]any](new(bytes.Buffer), inlay.RowSchema(schema))
	if err != nil {
		log.Fatal(err)
	}
	defer w.Abort()
	fmt.Println(w.Write(map[string]any{"city": "Oslo", "floors": 12}, map[string]any{"city": "Bern"}))
	fmt.Println(w.Write(map[string]any{"city": "Lima", "floors": 300}))
	// Output:
	// <nil>
	// row 2, column floors: 300 does not fit in uint8
}

func ExampleSchemaOf() {
	type Visit struct {
		At       time.Time
		Referrer *string `parquet:"referrer"`
	}
	schema, err := inlay.SchemaOf[Visit]()
	if err != nil {
		log.Fatal(err)
	}
	for _, field := range schema.Fields() {
		fmt.Println(field.Name, field.Type, field.Nullable)
	}
	// Output:
	// At timestamp[us, tz=UTC] false
	// referrer utf8 true
}
