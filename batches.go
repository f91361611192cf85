package inlay

import (
	"context"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inlay-go/inlay/internal/table/stream"
)

// FromBatches makes a table of batches that have the given schema, so that they can be filtered,
// projected, counted and read as Go values just as a file can.
//
// Each scan ranges over the sequence anew, and so a sequence that yields its batches only once serves only
// one scan. A batch needs to be valid only until the sequence moves on, and a scan does not release it.
// A batch whose columns differ from the schema's in name or type ends the scan with an error.
//
// Every row is tested, since there are no statistics to skip by. [RowRange] and [RowMask] give
// [errors.ErrUnsupported]. The options that tune the decoding of Parquet, such as [StringViews],
// [Dictionaries] and [MaxMemory], have no effect.
func FromBatches(schema *arrow.Schema, batches iter.Seq2[arrow.RecordBatch, error]) Scanner {
	return stream.NewScanner[ScanOption]("", batchSource{schema, batches})
}

type batchSource struct {
	schema  *arrow.Schema
	batches iter.Seq2[arrow.RecordBatch, error]
}

func (s batchSource) Schema() *arrow.Schema { return s.schema }

func (s batchSource) Close() error { return nil }

func (s batchSource) Batches(ctx context.Context) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		for batch, err := range s.batches {
			if err == nil {
				err = ctx.Err()
			}
			if err == nil {
				err = stream.CheckColumns(batch, s.schema)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(batch, nil) {
				return
			}
		}
	}
}
