package inlaystats

import (
	"context"
	"fmt"
	"slices"

	"github.com/inlay-go/inlay"
	"github.com/inlay-go/inlay/dataset"
	"github.com/inlay-go/inlay/internal/engine/expr"
	"github.com/inlay-go/inlay/internal/table/grouping"
)

// CountBy counts the rows that the options choose, for each combination of values at some paths. The counts are exact.
// It returns a table in memory with a column for each key, named by its path, and a last one of type int64.
// That is named count, or count_1 if a key has that name. The largest group comes first, and groups of
// one size are in the order of their keys, with nulls last.
//
// A key is a column, a field of a struct or a path inside a Variant, but nothing in a list or a map. Nulls
// are a group. All NaNs are one group and so are both zeros, except under the total float order.
//
// Keys have the names of the input, as in [inlay.Select]. The result has those of [inlay.Rename], and groups the values of [inlay.Cast].
//
// More than [MaxGroups] groups are an [inlay.ErrLimit].
func CountBy(ctx context.Context, from inlay.Scanner, keys []string, options ...inlay.ScanOption) (inlay.Scanner, error) {
	o, err := gather(from, options)
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		if slices.Contains(o.Edits.Exclude, key) {
			return nil, fmt.Errorf("cannot count by %s: it is excluded", key)
		}
	}
	if o.Select != nil {
		// Only the keys are read, but a selection that is wrong is still an error.
		if _, err := from.ScanSchema(o); err != nil {
			return nil, err
		}
	}
	o.Select = slices.Clone(keys)
	rows, err := from.ScanSchema(o)
	if err != nil {
		return nil, err
	}
	if len(o.Edits.Renames) > 0 {
		stored := *o
		stored.Edits.Renames, stored.Edits.Casts = nil, nil
		before, err := from.ScanSchema(&stored)
		if err != nil {
			return nil, err
		}
		keys, err = grouping.Renamed(before, rows, keys)
		if err != nil {
			return nil, err
		}
	}
	bound, err := grouping.Bind(rows, keys, o.Filter.Order == expr.Total)
	if err != nil {
		return nil, err
	}
	how := grouping.Options{MaxGroups: setting(options, maxGroups(defaultMaxGroups)), Workers: workers(o), Lasting: isParquet(from)}
	groups, err := grouping.Count(ctx, bound, from.Scan(ctx, o), how)
	if err != nil {
		return nil, err
	}
	return inlay.FromBatches(bound.Schema(), groups), nil
}

// isParquet reports whether a table is known to be Parquet, whose batches stay valid while they are
// retained. Those that a caller gives to [inlay.FromBatches] need not.
func isParquet(from inlay.Scanner) bool {
	if table, ok := from.(interface{ Parquet() inlay.Scanner }); ok {
		from = table.Parquet()
	}
	switch from.(type) {
	case *inlay.File, *dataset.Dataset:
		return true
	}
	return false
}
