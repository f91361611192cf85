package inlay_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/inlay-go/inlay"
)

func ExampleFile_Scan() {
	file, err := inlay.Open("examples/sensors.parquet")
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()

	for batch, err := range file.Scan(context.Background(), inlay.Select("sensor", "site.floor"), inlay.RowRange(1, 3)) {
		if err != nil {
			log.Fatal(err)
		}
		sensors, sites := batch.Column(0).(*array.String), batch.Column(1).(*array.Struct)
		for row := range sensors.Len() {
			fmt.Println(sensors.Value(row), sites.Field(0).(*array.Int32).Value(row))
		}
	}
	// Output:
	// lab-2 2
	// roof-3 5
}

func ExampleMeasure() {
	file, err := inlay.Open("examples/sensors.parquet")
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()

	var metrics inlay.Metrics
	for _, err := range file.Scan(context.Background(), inlay.Select("reading"), inlay.Limit(5), inlay.Measure(&metrics)) {
		if err != nil {
			log.Fatal(err)
		}
	}
	for _, column := range metrics.Columns() {
		fmt.Println(column.Path(), "pages read:", column.PagesRead())
	}
	// Output: reading pages read: 1
}

func ExampleFile_Metadata() {
	file, err := inlay.Open("examples/sensors.parquet")
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()

	metadata := file.Metadata()
	for leaf, column := range metadata.Columns()[1:3] {
		chunk, err := metadata.RowGroups()[0].Chunk(1 + leaf)
		if err != nil {
			log.Fatal(err)
		}
		_, stated := chunk.Statistics().NaNCount()
		fmt.Println(column.Path(), column.PhysicalType(), "has nan_count:", stated)
	}
	// Output:
	// sensor BYTE_ARRAY has nan_count: false
	// reading DOUBLE has nan_count: true
}

func ExampleError() {
	_, err := inlay.Open("LICENSE")
	if place := new(inlay.Error); errors.Is(err, inlay.ErrNotParquet) && errors.As(err, &place) {
		fmt.Println(place.File())
		fmt.Println(err)
	}
	// Output:
	// LICENSE
	// LICENSE: not a Parquet file: it looks like text
}
