package fileset

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/inlay-go/inlay/internal/fault"
	"github.com/inlay-go/inlay/internal/format"
	"github.com/inlay-go/inlay/internal/predicate"
	"github.com/inlay-go/inlay/internal/reshape"
	"github.com/inlay-go/inlay/internal/rowset"
	"github.com/inlay-go/inlay/internal/scan"
	"github.com/inlay-go/inlay/internal/schema"
)

// A Part is one file's share of a scan.
type Part struct {
	*File
	query *query
	rows  format.Opt[rowset.Range] // of the file
	first int64                    // the file's first row in the table, if the scan has a range or a mask
	limit format.Opt[int64]
}

// A window is what remains of an offset and a limit.
type window struct{ skip, left int64 }

// take moves the window over some rows, and says which of them it keeps.
func (w *window) take(rows int64) (start, end int64) {
	start = min(w.skip, rows)
	end = start + min(w.left, rows-start)
	w.skip, w.left = w.skip-start, w.left-(end-start)
	return start, end
}

// split shares a query out among its files. As far as their counts are known, it applies the offset and
// the limit by leaving rows out. The window that it returns is to be applied to the parts' rows.
func (q *query) split(ctx context.Context) ([]Part, window, error) {
	w := window{q.options.Offset, math.MaxInt64}
	if q.options.Limit.Set {
		w.left = q.options.Limit.V
	}
	firsts, err := q.firstRows(ctx)
	if err != nil {
		return nil, w, err
	}
	var parts []Part
	ahead, counted := w, true
	for _, f := range q.files {
		if ahead.left == 0 {
			break
		}
		p := Part{File: f, query: q, first: firsts[f]}
		if span, ok := q.options.Rows.Get(); ok {
			p.rows = format.Some(rowset.Range{Start: max(span.Start-p.first, 0), End: min(span.End-p.first, f.known.Load().rows)})
		}
		span, certain := p.span()
		if counted = counted && certain; counted {
			start, end := ahead.take(max(span.End-span.Start, 0))
			p.rows, w.skip = format.Some(rowset.Range{Start: span.Start + start, End: span.Start + end}), ahead.skip
		} else if ahead.left < math.MaxInt64-ahead.skip && q.options.Limit.Set {
			p.limit = format.Some(ahead.skip + ahead.left)
		}
		if !p.rows.Set || p.rows.V.Start < p.rows.V.End {
			parts = append(parts, p)
		}
	}
	return parts, w, nil
}

// firstRows numbers the table's rows for a range or a mask, which takes the footers of pruned files too.
func (q *query) firstRows(ctx context.Context) (map[*File]int64, error) {
	if !q.options.Rows.Set && q.options.Mask == nil {
		return nil, nil
	}
	files := q.table.files
	if err := q.table.learnAll(ctx, files); err != nil {
		return nil, err
	}
	firsts, total := make(map[*File]int64, len(files)), int64(0)
	for _, f := range files {
		firsts[f] = total
		total += f.known.Load().rows
	}
	if mask := q.options.Mask; mask != nil && int64(mask.Len()) != total {
		return nil, fmt.Errorf("RowMask has %d entries, and the dataset has %d rows", mask.Len(), total)
	}
	return firsts, nil
}

// span returns the rows that the part yields, if that is certain without reading it.
func (p Part) span() (rowset.Range, bool) {
	known := p.known.Load()
	varies := func(column string) bool { return p.partition.values[column] == nil }
	// A filter that tests no column is constant too, but pruning may not have looked at it.
	if q := p.query; known == nil || q.options.Mask != nil ||
		q.options.Filter.IsSet() && (len(q.tested) == 0 || slices.ContainsFunc(q.tested, varies)) {
		return rowset.Range{}, false
	}
	if p.rows.Set {
		return p.rows.V, true
	}
	return rowset.Range{End: known.rows}, true
}

// Open opens the part's file, and returns the options that scan its share.
func (p Part) Open(ctx context.Context) (*Opened, *scan.Options, error) {
	opened, err := p.File.Open(ctx)
	if err != nil {
		return nil, nil, err
	}
	options, err := p.optionsFor(opened.Schema)
	if err != nil {
		opened.Close()
		return nil, nil, fault.InFile(err, p.Shown())
	}
	return opened, options, nil
}

func (p Part) optionsFor(stored *schema.Schema) (*scan.Options, error) {
	q, known := p.query, p.known.Load()
	constants, err := p.constants(known.schema)
	if err != nil {
		return nil, err
	}
	options := *q.options
	options.Filter.Table = &predicate.Table{Schema: q.whole, Constants: constants}
	options.Rows, options.Offset, options.Limit = p.rows, 0, p.limit
	if options.Mask != nil {
		options.Mask = array.NewSlice(options.Mask, p.first, p.first+known.rows).(*array.Boolean)
	}
	wanted := slices.DeleteFunc(slices.Clone(q.rows.Fields()), func(f arrow.Field) bool { return constants[f.Name] != nil })
	options.Select, options.Columns = nil, appendFields([]int{}, wanted, stored.Root)
	if len(options.Dictionaries) > 0 {
		options.Dictionaries = slices.DeleteFunc(slices.Clone(options.Dictionaries), func(path string) bool {
			_, missing := stored.Root.Find(path)
			return missing != nil
		})
		if len(options.Dictionaries) == 0 {
			options.Dictionaries = nil // an empty list would mean all
		}
	}
	return &options, p.checkTested(stored.Root, constants)
}

// checkTested keeps a filter from comparing values that are not of the type that a given schema claims.
func (p Part) checkTested(root *schema.Field, constants map[string]arrow.Array) error {
	for _, name := range p.query.tested {
		given := p.table.givenType(name)
		if field, missing := root.Child(name); given != nil && missing == nil && constants[name] == nil {
			if _, err := reshape.Conform(reshape.AllNull(field.Type, 0), given); err != nil {
				return fault.InColumn(err, name)
			}
		}
	}
	return nil
}

// appendFields adds the leaves of a stored struct that the wanted fields need.
func appendFields(leaves []int, wanted []arrow.Field, stored *schema.Field) []int {
	for i, at := range reshape.Counterparts(wanted, stored.ArrowFields()) {
		if at >= 0 {
			leaves = appendLeaves(leaves, wanted[i].Type, stored.Children[at])
		}
	}
	return leaves
}

func appendLeaves(leaves []int, wanted arrow.DataType, stored *schema.Field) []int {
	before := len(leaves)
	switch wanted := wanted.(type) {
	case *arrow.StructType:
		if stored.Kind == schema.Struct {
			leaves = appendFields(leaves, wanted.Fields(), stored)
		}
	case arrow.ListLikeType:
		if stored.Repeats() {
			leaves = appendLeaves(leaves, wanted.Elem(), stored.Children[0])
		}
	}
	if len(leaves) == before { // of a struct without the wanted fields, any leaf tells where it is null
		leaves = append(leaves, stored.Leaves()[0].Column.Index)
	}
	return leaves
}

// An adapter brings one file's batches to the scan's schema.
type adapter struct {
	rows      *arrow.Schema
	constants map[string]arrow.Array
	sources   []int             // for each column its index in the file's batches, or -1
	fillers   []arrow.ArrayData // for each column that is constant or missing, as long as the longest batch so far
}

func (a *adapter) adapt(batch arrow.RecordBatch) (arrow.RecordBatch, error) {
	if a.sources == nil {
		a.sources = reshape.Counterparts(a.rows.Fields(), batch.Schema().Fields())
		a.fillers = make([]arrow.ArrayData, len(a.sources))
	}
	columns := make([]arrow.Array, len(a.sources))
	for i := range columns {
		data, err := a.column(batch, i)
		if err != nil {
			return nil, fault.InColumn(err, schema.FormatPath([]string{a.rows.Field(i).Name}))
		}
		columns[i] = array.MakeFromData(data)
		data.Release()
		defer columns[i].Release()
		if field := a.rows.Field(i); !field.Nullable && columns[i].NullN() > 0 {
			return nil, fmt.Errorf("column %s has nulls, which the given schema does not allow", schema.FormatPath([]string{field.Name}))
		}
	}
	return array.NewRecordBatch(a.rows, columns, batch.NumRows()), nil
}

func (a *adapter) column(batch arrow.RecordBatch, i int) (_ arrow.ArrayData, err error) {
	field, rows := a.rows.Field(i), int(batch.NumRows())
	if a.sources[i] >= 0 {
		return reshape.Conform(batch.Column(a.sources[i]).Data(), field.Type)
	}
	if a.fillers[i] == nil || a.fillers[i].Len() < rows {
		if a.fillers[i], err = filler(a.constants[field.Name], field.Type, rows); err != nil {
			return nil, err
		}
	}
	return array.NewSliceData(a.fillers[i], 0, int64(rows)), nil
}

func filler(constant arrow.Array, kind arrow.DataType, rows int) (arrow.ArrayData, error) {
	if constant == nil {
		return reshape.AllNull(kind, rows), nil
	}
	value, err := reshape.Conform(constant.Data(), kind)
	if err != nil {
		return nil, err
	}
	return reshape.Repeat(value, 0, rows)
}
