package main

import (
	"context"
	"os"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

// arrowGoLoad reads the named flat columns, or all, on every core.
func arrowGoLoad(ctx context.Context, name string, columns []string) (arrow.Table, error) {
	pages, err := file.OpenParquetFile(name, false)
	if err != nil {
		return nil, err
	}
	defer pages.Close()
	reader, err := pqarrow.NewFileReader(pages, pqarrow.ArrowReadProperties{Parallel: true, BatchSize: 64 << 10}, memory.DefaultAllocator)
	if err != nil {
		return nil, err
	}
	if len(columns) == 0 {
		return reader.ReadTable(ctx)
	}
	leaves, rowGroups := make([]int, len(columns)), make([]int, pages.NumRowGroups())
	for i, column := range columns {
		leaves[i] = pages.MetaData().Schema.ColumnIndexByName(column)
	}
	for i := range rowGroups {
		rowGroups[i] = i
	}
	return reader.ReadRowGroups(ctx, leaves, rowGroups)
}

func arrowGoReading(name string, columns []string) func(*Session) (Job, error) {
	return func(s *Session) (Job, error) {
		return func(ctx context.Context) (int64, error) {
			table, err := arrowGoLoad(ctx, s.File(name), columns)
			if err != nil {
				return 0, err
			}
			defer table.Release()
			return table.NumRows(), nil
		}, nil
	}
}

func arrowGoWriting(name string) func(*Session) (Job, error) {
	return func(s *Session) (Job, error) {
		table, err := arrowGoLoad(context.Background(), s.File(name), nil)
		snappy := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy))
		return func(context.Context) (int64, error) {
			output, err := os.Create(s.Output())
			if err != nil {
				return 0, err
			}
			const groupRows = 1 << 20
			return table.NumRows(), pqarrow.WriteTable(table, output, groupRows, snappy, pqarrow.DefaultWriterProps()) // which closes it
		}, err
	}
}
