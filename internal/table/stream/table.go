package stream

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inlay-go/inlay/internal/base/arraybuf"
	"github.com/inlay-go/inlay/internal/base/fault"
	"github.com/inlay-go/inlay/internal/base/kernel"
	"github.com/inlay-go/inlay/internal/base/rowset"
	"github.com/inlay-go/inlay/internal/engine/mapping"
	"github.com/inlay-go/inlay/internal/engine/predicate"
	"github.com/inlay-go/inlay/internal/engine/reshape"
	"github.com/inlay-go/inlay/internal/engine/scan"
	"github.com/inlay-go/inlay/internal/parquet/footerkeys"
	"github.com/inlay-go/inlay/internal/parquet/schema"
	"github.com/inlay-go/inlay/internal/table"
)

// Table applies a scan's projection, indices, filter, offset, limit and batch size to a Source. It can be scanned once.
type Table struct {
	Source
	Name string // for errors, unless the source is a concatenation, whose parts have names; it may be empty
}

var _ table.Table = Table{}

// A query is a scan's options, checked against a source.
type query struct {
	source     Source
	options    *scan.Options
	inputs     *table.Inputs
	matcher    *predicate.Matcher // nil without a filter
	picks      mapping.Picks
	projection *table.Projection
	passed     int64 // the number of rows before the current batch, in all inputs
}

func (t Table) prepare(options *scan.Options) (*query, error) {
	if options.MatchByID {
		return nil, errors.New("MatchByID is for Parquet files and datasets")
	}
	whole := t.Schema()
	matcher, err := options.Filter.Matcher(whole)
	if err != nil {
		return nil, err
	}
	q := &query{source: t.Source, options: options, inputs: t.inputs(), matcher: matcher}

	// A scan of all of one input keeps that input's metadata as it is.
	if options.KeepsAll() && !options.ConvertsVariants(whole) && options.SpellShape == nil && len(q.inputs.List) == 1 {
		q.projection = table.NewProjection(whole)
		return q, nil
	}
	fields := whole.Fields()
	if options.Select != nil {
		tree := schema.Describe(whole)
		columns, picks, err := mapping.Select(tree, options.Select, options.PicksAsText)
		if err != nil {
			return nil, err
		}
		q.picks = picks
		fields = picks.Among(tree.Project(columns, nil)).ArrowFields()
	}
	q.projection, err = q.inputs.Project(fields, options)
	if err != nil {
		return nil, err
	}
	return q, nil
}

// ScanSchema returns the schema of a scan's batches, or what is wrong with its columns or its filter.
func (t Table) ScanSchema(options *scan.Options) (*arrow.Schema, error) {
	q, err := t.prepare(options)
	if err != nil {
		return nil, err
	}
	return q.projection.Schema, nil
}

// Scan yields the rows that the options choose.
func (t Table) Scan(ctx context.Context, options *scan.Options) iter.Seq2[arrow.RecordBatch, error] {
	if options.Reorders() {
		return t.reordered().Batches(ctx, options)
	}
	return func(yield func(arrow.RecordBatch, error) bool) {
		q, err := t.prepare(options)
		if err == nil {
			err = q.scan(ctx, yield)
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// Count returns the number of rows that Scan would yield.
func (t Table) Count(ctx context.Context, options *scan.Options) (rows int64, err error) {
	if options.Reorders() {
		return t.reordered().Count(ctx, options)
	}
	q, err := t.prepare(options)
	if err != nil {
		return 0, err
	}
	if partial, ok := t.Source.(Partial); ok {
		var tested []int
		if q.matcher != nil {
			tested = q.matcher.Fields()
		}
		q.source = partial.Only(tested)
	}
	err = q.choose(ctx, func(_ locatedBatch, runs reshape.Runs) (bool, error) {
		for _, run := range runs {
			rows += int64(run.Length)
		}
		return true, nil
	})
	return rows, err
}

// reordered serves the table's rows in any order.
func (t Table) reordered() scan.Reordered {
	return scan.Reordered{Schema: t.ScanSchema, Scan: t.Scan, Once: true}
}

// scan yields the chosen rows in the scan's schema, and returns the error that is still to be yielded.
func (q *query) scan(ctx context.Context, yield func(arrow.RecordBatch, error) bool) error {
	batchSize := cmp.Or(q.options.BatchSize, math.MaxInt)
	var input *footerkeys.Input
	var converter *mapping.Converter
	return q.choose(ctx, func(batch locatedBatch, runs reshape.Runs) (bool, error) {
		if batch.input != input {
			input = batch.input
			converter = q.projection.Converter(input.Schema, nil)
			if q.options.AtInput != nil {
				q.options.AtInput(input.Name)
			}
		}
		// A stream's length is not known in advance, so only now can its index turn out to be too short.
		index, labelled := q.projection.Index(input.Schema)
		if labelled && batch.first+batch.NumRows() > index.Rows {
			return false, fault.InFile(fault.Corrupt("it has more rows than the %d of its pandas index", index.Rows), input.Name)
		}
		withPicks, err := q.picks.Append(batch.RecordBatch, batch.first)
		if err != nil {
			return false, fault.InFile(err, input.Name)
		}
		defer withPicks.Release()
		projected, kept, err := q.convert(converter, withPicks, batch.numbers(), runs)
		if err != nil {
			return false, err
		}
		defer projected.Release()
		if q.options.Numbered {
			return yieldRuns(projected, kept, batchSize, q.numbering(runs, yield))
		}
		return yieldRuns(projected, kept, batchSize, yield)
	})
}

// convert brings a batch to the scan's schema, and returns the runs at which the chosen rows then lie.
// Only those rows have their shapes spelled, since a malformed shape in another must not fail the scan.
func (q *query) convert(converter *mapping.Converter, batch arrow.RecordBatch, numbers *mapping.RowNumbers,
	runs reshape.Runs) (arrow.RecordBatch, reshape.Runs, error) {
	if q.projection.SpellsShapes() && int64(runs.Rows()) < batch.NumRows() {
		chosen, err := reshape.GatherBatch([]arrow.RecordBatch{batch}, runs)
		switch {
		case err == nil:
			defer chosen.Release()
			numbers = &mapping.RowNumbers{Listed: rowsIn(runs, numbers.First)}
			batch, runs = chosen, reshape.Runs{{Length: int(chosen.NumRows())}}
		case !errors.Is(err, errors.ErrUnsupported): // unions and run-end encoded arrays cannot be copied
			return nil, nil, err
		}
	}
	converted, err := converter.Convert(batch, numbers)
	return converted, runs, err
}

// rowsIn lists the numbers of the rows in some runs of a batch, given that of the batch's first row.
func rowsIn(runs reshape.Runs, first int64) []int64 {
	rows := make([]int64, 0, runs.Rows())
	for _, run := range runs {
		for i := range run.Length {
			rows = append(rows, first+int64(run.Start+i))
		}
	}
	return rows
}

// numbering returns a yield for some runs of the current batch, which adds their rows' numbers.
func (q *query) numbering(runs reshape.Runs, yield func(arrow.RecordBatch, error) bool) func(arrow.RecordBatch, error) bool {
	left := rowsIn(runs, q.passed)
	return func(batch arrow.RecordBatch, _ error) bool {
		rows := left[:batch.NumRows()]
		left = left[len(rows):]
		return yield(scan.NumberedBatch{RecordBatch: batch, Rows: rows}, nil)
	}
}

// choose calls visit for each batch that has rows within the filter, the offset and the limit, with the runs of those rows.
func (q *query) choose(ctx context.Context, visit func(locatedBatch, reshape.Runs) (more bool, err error)) error {
	window := table.Window(q.options)
	indices := q.options.Indices
	if window.Left == 0 || indices != nil && len(indices) == 0 {
		return nil
	}
	if err := arraybuf.CheckMapDepth(q.source.Schema(), q.options.MaxMapDepth); err != nil {
		return err
	}
	setLimits(q.source, q.options)
	for batch, err := range locatedBatches(ctx, q.source, q.inputs) {
		if err != nil {
			return err
		}
		runs := q.chosenRuns(batch.RecordBatch, &window)
		if err := q.filterError(batch); err != nil {
			return err
		}
		if len(runs) > 0 {
			more, err := visit(batch, runs)
			if !more || window.Left == 0 {
				return err
			}
		}
		q.passed += batch.NumRows()
		if indices != nil && q.passed > indices[len(indices)-1] {
			return nil
		}
	}
	return scan.CheckIndices(indices, q.passed)
}

// filterError returns the error that the filter met in the batch that it has just tested, if any.
func (q *query) filterError(batch locatedBatch) error {
	if q.matcher == nil {
		return nil
	}
	row, err := q.matcher.Err()
	return fault.InFile(fault.InRow(err, batch.first+int64(row)), batch.input.Name)
}

// chosenRuns returns the rows of a batch that the indices ask for, that pass the filter and that lie in the window.
// It moves the window on.
func (q *query) chosenRuns(batch arrow.RecordBatch, window *rowset.Window) (runs reshape.Runs) {
	rows := int(batch.NumRows())
	var passed []uint64
	switch {
	case q.matcher != nil:
		passed = q.matcher.Match(batch)
	case q.options.Indices != nil:
		passed = slices.Repeat([]uint64{math.MaxUint64}, kernel.Words(rows))
	default:
		return addRun(nil, window, 0, rows)
	}
	if q.options.Indices != nil {
		rowset.List(q.options.Indices).Keep(passed, q.passed, rows)
	}
	for end := 0; end < rows; {
		start := kernel.NextBit(passed, end, rows, true)
		end = kernel.NextBit(passed, start, rows, false)
		runs = addRun(runs, window, start, end)
	}
	return runs
}

// addRun adds the rows from start to end that lie in the window, and moves the window on.
func addRun(runs reshape.Runs, window *rowset.Window, start, end int) reshape.Runs {
	from, to := window.Take(int64(end - start))
	if from == to {
		return runs
	}
	return runs.Add(0, start+int(from), int(to-from))
}

// yieldRuns yields some runs of a batch, in batches of at most size rows.
func yieldRuns(batch arrow.RecordBatch, runs reshape.Runs, size int, yield func(arrow.RecordBatch, error) bool) (more bool, err error) {
	// Several runs are copied into one batch. Unions and run-end encoded arrays cannot be copied, and go a run at a time.
	if len(runs) > 1 {
		joined, err := reshape.GatherBatch([]arrow.RecordBatch{batch}, runs)
		if err == nil {
			defer joined.Release()
			batch = joined
			runs = reshape.Runs{{Length: int(joined.NumRows())}}
		} else if !errors.Is(err, errors.ErrUnsupported) {
			return false, err
		}
	}
	for _, run := range runs {
		start, end := run.Start, run.Start+run.Length
		for start < end {
			rows := min(size, end-start)
			slice := batch.NewSlice(int64(start), int64(start+rows))
			more := yield(slice, nil)
			slice.Release()
			if !more {
				return false, nil
			}
			start += rows
		}
	}
	return true, nil
}
