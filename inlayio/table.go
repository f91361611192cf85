package inlayio

import (
	"context"
	"errors"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inlay-go/inlay"
	"github.com/inlay-go/inlay/internal/base/seal"
	"github.com/inlay-go/inlay/internal/engine/scan"
	"github.com/inlay-go/inlay/internal/parquet/file"
	"github.com/inlay-go/inlay/internal/parquet/schema"
	"github.com/inlay-go/inlay/internal/table/stream"
	"github.com/inlay-go/inlay/internal/text/ingest"
)

// A Table is the rows of some inputs. It is an [inlay.Scanner].
//
// If [Table.Parquet] is not nil, it scans as that does. Otherwise it is read from front to back, takes
// scan options as [inlay.FromBatches] does, and serves one scan.
type Table struct {
	sealed                  //nolint:unused // inlay.Scanner needs its method
	ctx     context.Context // for ScanSchema, which takes none
	rows    inlay.Scanner
	close   func() error
	parquet bool
	guard   *file.Guard // that Parquet among the inputs was opened under; may be nil
	origin  origin

	text        *ingest.Source // if the inputs are all CSV or all JSON
	schemaGiven bool           // for some text among the inputs
	unsettled   error          // why the schema could not be made certain
	scanned     bool           // of a table that serves one scan
}

// sealed keeps the embedded field unexported.
type sealed = seal.Seal //nolint:unused // inlay.Scanner needs its method

var _ inlay.Scanner = (*Table)(nil)

// Parquet returns the [*inlay.File] or the [*dataset.Dataset] that the table is, as for their metadata and
// their Explain. It returns nil if an input has another format, or is a pipe among several.
// What it returns is closed with the table.
func (t *Table) Parquet() inlay.Scanner {
	if !t.parquet {
		return nil
	}
	return t.rows
}

// Message returns the Parquet schema that was inferred or given for inputs that are all CSV or all JSON,
// in message syntax. For other inputs it returns "".
func (t *Table) Message() string {
	if t.text == nil {
		return ""
	}
	return schema.Format(t.text.Message())
}

// Schema returns the schema of whole rows.
func (t *Table) Schema() *arrow.Schema { return t.rows.Schema() }

// ScanSchema returns the schema that the batches of a scan would have, or the error that its options would cause.
func (t *Table) ScanSchema(options ...inlay.ScanOption) (*arrow.Schema, error) {
	if err := t.settle(t.ctx); err != nil {
		return nil, err
	}
	return scanSchema(t.ctx, t.rows, options)
}

// Scan yields the rows that the options choose, in the order of the inputs.
func (t *Table) Scan(ctx context.Context, options ...inlay.ScanOption) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		err := t.begin(ctx, scan.Gather(options))
		if err != nil {
			yield(nil, err)
			return
		}
		t.rows.Scan(ctx, options...)(yield)
	}
}

// Count returns the number of rows that Scan would yield. Unless the table is Parquet, that is its one scan.
func (t *Table) Count(ctx context.Context, options ...inlay.ScanOption) (int64, error) {
	if err := t.useUp(); err != nil {
		return 0, err
	}
	// A count that reads to the end checks a tentative schema on its way, and has nothing to take back.
	if t.text != nil && t.text.IsGuess() && t.unsettled == nil && !scan.Gather(options).Limit.Set {
		rows, err := t.rows.Count(ctx, options...)
		// While the schema is a guess, any error may come of that, as for a filter which names a later column.
		worthRetrying := err != nil && t.text.IsGuess() || errors.Is(err, stream.ErrRestart)
		if !worthRetrying {
			return rows, err
		}
	}
	if err := t.settle(ctx); err != nil {
		return 0, err
	}
	return t.rows.Count(ctx, options...)
}

// Close closes the inputs, and removes any temporary copies. Batches that were retained stay valid.
func (t *Table) Close() error {
	closeInputs := t.close
	if closeInputs == nil {
		return nil
	}
	t.close = nil
	return closeInputs()
}

// checkRoute is the check that a Parquet table makes itself, for Parquet that is read as a stream.
func (t *Table) checkRoute(o *scan.Options) error {
	if t.parquet {
		return nil
	}
	return t.guard.CheckRoute(o.Edits.RouteName())
}

func (t *Table) begin(ctx context.Context, o *scan.Options) error {
	if err := t.checkRoute(o); err != nil {
		return err
	}
	if err := t.useUp(); err != nil {
		return err
	}
	return t.settle(ctx)
}

// useUp refuses a second scan of streams, which would go on where the first had stopped.
func (t *Table) useUp() error {
	if t.parquet {
		return nil
	}
	if t.scanned {
		return errScannedTwice
	}
	t.scanned = true
	return nil
}

// settle makes a tentative schema certain. If it fails, the schema stays a guess, so the table fails for good.
func (t *Table) settle(ctx context.Context) error {
	if t.text != nil && t.unsettled == nil {
		t.unsettled = t.text.Settle(ctx)
	}
	return t.unsettled
}

func newStreamScanner(name string, source stream.Source) inlay.Scanner {
	return stream.NewScanner[inlay.ScanOption](name, source)
}
