package inlay

import (
	"context"
	"fmt"
	"iter"
	"strings"

	"github.com/inlay-go/inlay/internal/scan"
)

// An Explanation is a map of what a scan would read and skip, with the reasons.
type Explanation struct{ plan *scan.Explanation }

// A Step is what a scan does with one row group, column chunk or data page.
type Step struct {
	RowGroup         int
	Column           string // a leaf's path; empty for the row group as a whole
	Page             int    // among the chunk's data pages; -1 for a chunk or row group
	FirstRow, Rows   int64  // counted in the file
	Bytes, BytesRead int64  // as stored; of a row group, in the columns that are selected or tested
	Read             bool
	Reason           string // what decided, or why nothing could; for people, and may change
}

// Explain works out what [File.Scan] would read with the same options. It reads page indexes, bloom
// filters and dictionaries as the scan would, but no data page. Its figures are upper bounds: a scan
// also skips the pages in which no row turns out to pass, and stops at a limit.
func (f *File) Explain(ctx context.Context, options ...ScanOption) (*Explanation, error) {
	plan, err := f.file.Explain(ctx, scan.Gather(options))
	if err != nil {
		return nil, err
	}
	return &Explanation{plan}, nil
}

// Bytes returns the bytes of pages that are read, and those that skipping saves, in the columns selected or tested.
func (e *Explanation) Bytes() (read, saved int64) {
	return e.plan.BytesRead, e.plan.Bytes - e.plan.BytesRead
}

// Steps yields each row group, then each of its chunks that is selected or tested. A chunk that
// is read is followed by its pages, if it has an offset index.
func (e *Explanation) Steps() iter.Seq[Step] {
	return func(yield func(Step) bool) {
		for step := range e.plan.Steps() {
			if !yield(Step(step)) {
				return
			}
		}
	}
}

// String draws the map as the command "inlay explain" does.
func (e *Explanation) String() string {
	return strings.Join(e.plan.Lines(func(bytes int64) string { return fmt.Sprint(bytes, " B") }), "\n")
}
