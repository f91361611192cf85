package stream

import (
	"context"
	"errors"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inlay-go/inlay/internal/base/fault"
	"github.com/inlay-go/inlay/internal/base/seal"
	"github.com/inlay-go/inlay/internal/engine/scan"
	"github.com/inlay-go/inlay/internal/parquet/file"
	"github.com/inlay-go/inlay/internal/table/sorting"
)

// A Scanner is a Table that takes public options. With inlay.ScanOption for O, it is an inlay.Scanner.
type Scanner[O scan.Option] struct {
	seal.Seal
	table Table
}

// NewScanner returns the scanner of a source, which stays the caller's to close. The name is for errors, and may be empty.
func NewScanner[O scan.Option](name string, source Source) Scanner[O] {
	return Scanner[O]{table: Table{Source: source, Name: name}}
}

// gather refuses the options that choose rows and that a Table would pass over.
func gather[O scan.Option](options []O) (*scan.Options, error) {
	gathered := scan.Gather(options)
	switch {
	case gathered.Err != nil:
		return nil, gathered.Err
	case gathered.Rows.Set || gathered.Mask != nil:
		return nil, fault.Unsupported("RowRange and RowMask on rows that are not in Parquet files; Offset and Limit work")
	case gathered.Open != file.Options{}:
		return nil, errors.New("an option for opening a Parquet file was given to a scan of other rows")
	}
	return gathered, nil
}

// Schema returns the schema of whole rows.
func (s Scanner[O]) Schema() *arrow.Schema { return s.table.Schema() }

// ScanSchema returns the schema of a scan's batches.
func (s Scanner[O]) ScanSchema(options ...O) (*arrow.Schema, error) {
	gathered, err := gather(options)
	if err != nil {
		return nil, err
	}
	return sorting.Table{Table: s.table}.ScanSchema(gathered)
}

// Scan yields the rows that the options choose.
func (s Scanner[O]) Scan(ctx context.Context, options ...O) iter.Seq2[arrow.RecordBatch, error] {
	gathered, err := gather(options)
	if err != nil {
		return Failed(err)
	}
	return sorting.Table{Table: s.table}.Scan(ctx, gathered)
}

// Count returns the number of rows that Scan would yield.
func (s Scanner[O]) Count(ctx context.Context, options ...O) (int64, error) {
	gathered, err := gather(options)
	if err != nil {
		return 0, err
	}
	return sorting.Table{Table: s.table}.Count(ctx, gathered)
}

// Failed returns a scan that yields only an error.
func Failed(err error) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) { yield(nil, err) }
}
