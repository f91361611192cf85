package inlay

import (
	"context"
	"fmt"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inlay-go/inlay/internal/scan"
	"github.com/inlay-go/inlay/internal/seal"
)

// A Scanner is a table that can be scanned: a [File] or a dataset. Only this module implements it.
type Scanner interface {
	// Schema returns the schema of whole rows.
	Schema() *arrow.Schema
	// ScanSchema returns the schema that the batches of a scan would have.
	ScanSchema(options ...ScanOption) (*arrow.Schema, error)
	// Scan yields the rows that the options choose, in order.
	Scan(ctx context.Context, options ...ScanOption) iter.Seq2[arrow.RecordBatch, error]
	// Count returns the number of rows that Scan would yield.
	Count(ctx context.Context, options ...ScanOption) (int64, error)

	seal.Sealed
}

// A ScanOption chooses what a scan reads, or how. Only this module makes them.
type ScanOption interface{ scan.Option }

type scanOption func(*scan.Options)

func (f scanOption) ApplyScan(o *scan.Options) { f(o) }

// checked returns an option that fails the scan unless value is at least floor.
func checked[N int | int64](name string, value, floor N, apply func(*scan.Options)) scanOption {
	return func(o *scan.Options) {
		if apply(o); value < floor && o.Err == nil {
			o.Err = fmt.Errorf("%s is %d, and must be at least %d", name, value, floor)
		}
	}
}
