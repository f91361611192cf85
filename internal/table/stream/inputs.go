package stream

import (
	"context"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inlay-go/inlay/internal/engine/mapping"
	"github.com/inlay-go/inlay/internal/parquet/footerkeys"
	"github.com/inlay-go/inlay/internal/table"
)

// A locatedBatch is a batch with the place that its rows come from.
type locatedBatch struct {
	arrow.RecordBatch
	input *footerkeys.Input
	first int64 // the number of its first row in that input
}

func (b locatedBatch) numbers() *mapping.RowNumbers { return &mapping.RowNumbers{First: b.first} }

// inputs returns those that the source stands for: the parts of a concatenation, or else the source itself.
func (t Table) inputs() *table.Inputs {
	if c, ok := t.Source.(*concatenation); ok {
		return &c.inputs
	}
	return &table.Inputs{List: []footerkeys.Input{{Name: t.Name, Schema: t.Schema(), Rows: footerkeys.UnknownRows}}}
}

// locatedBatches yields the batches of a source. The inputs are those of its table.
func locatedBatches(ctx context.Context, source Source, inputs *table.Inputs) iter.Seq2[locatedBatch, error] {
	if c, ok := source.(*concatenation); ok {
		return c.locatedBatches(ctx)
	}
	return locate(source.Batches(ctx), &inputs.List[0])
}

// locate counts the rows of one input's batches. It ends at the first error.
func locate(batches iter.Seq2[arrow.RecordBatch, error], input *footerkeys.Input) iter.Seq2[locatedBatch, error] {
	return func(yield func(locatedBatch, error) bool) {
		first := int64(0)
		for batch, err := range batches {
			if err != nil {
				yield(locatedBatch{}, err)
				return
			}
			if !yield(locatedBatch{batch, input, first}, nil) {
				return
			}
			first += batch.NumRows()
		}
	}
}
