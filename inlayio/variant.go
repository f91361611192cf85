package inlayio

import (
	"context"
	"iter"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inlay-go/inlay"
	"github.com/inlay-go/inlay/inlaycsv"
	"github.com/inlay-go/inlay/inlayjson"
	"github.com/inlay-go/inlay/internal/parquet/variant"
	"github.com/inlay-go/inlay/internal/storage/remote"
	"github.com/inlay-go/inlay/internal/table/stream"
	"github.com/inlay-go/inlay/internal/text/jsoncolumn"
)

// AsVariant reads the column at a path as a Variant, which holds JSON of any shape and loses no digit.
//
// For CSV and JSON it is [inlayjson.Type] with the type variant. In other formats the column must hold JSON text, or be
// a Variant already. Parquet whose text is parsed is read from front to back, so [Table.Parquet] returns nil.
func AsVariant(column string) ReadOption {
	return option(func(c *config) {
		c.variants = append(c.variants, column)
		c.csvInput = append(c.csvInput, inlaycsv.Type(column, "variant"))
		c.jsonInput = append(c.jsonInput, inlayjson.Type(column, "variant"))
	})
}

// withVariants applies AsVariant to a source. If that fails, it closes the source.
func (c *config) withVariants(from stream.Source, name string) (stream.Source, error) {
	for _, path := range c.variants {
		parsed, err := jsoncolumn.AsVariant(from, name, path)
		if err != nil {
			_ = from.Close() // it was only read
			return nil, err
		}
		from = parsed
	}
	return from, nil
}

// parquetWithVariants applies AsVariant to a table of Parquet files. If that fails, it closes the table.
func (c *config) parquetWithVariants(table *Table, names []string) (*Table, error) {
	if !table.parquet || c.variants == nil {
		return table, nil
	}
	name := ""
	if len(names) == 1 {
		name = names[0]
	}
	// A dataset finds its schema only now, and this is the call that tells if it cannot.
	rows, err := table.ScanSchema()
	if err != nil {
		_ = table.Close() // it was only read
		return nil, err
	}
	whole := &tableSource{table, rows}
	parsed, err := c.withVariants(whole, remote.Redact(name))
	if err != nil {
		return nil, err
	}
	if parsed == stream.Source(whole) {
		return table, nil
	}
	return &Table{ctx: table.ctx, rows: newStreamScanner("", parsed), close: parsed.Close}, nil
}

// reformsVariants reports whether the scan gives the table's Variants another type than the table has for them.
func (c *conversion) reformsVariants() bool {
	return c.scan.Variants.V != variant.Stored && slices.ContainsFunc(c.table.Schema().Fields(), variant.Within)
}

// tableSource reads a table from front to back.
type tableSource struct {
	*Table
	schema *arrow.Schema
}

func (s *tableSource) Schema() *arrow.Schema { return s.schema }

func (s *tableSource) Batches(ctx context.Context) iter.Seq2[arrow.RecordBatch, error] {
	return s.Scan(ctx, inlay.ReuseBuffers())
}
