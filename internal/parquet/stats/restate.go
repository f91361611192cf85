package stats

import (
	"bytes"

	"github.com/inlay-go/inlay/internal/parquet/format"
)

// A Restater writes the statistics of a chunk that is copied into another file.
//
// A reader knows the faults of a writer by created_by, and the copy lies under another name. So the
// copy claims only what was believed of the original, in the column order of the new file.
type Restater struct {
	From Trust
	To   Publisher
}

// Chunk sets the statistics of a copy from those of the original, which has so many rows.
func (r Restater) Chunk(copied, original *format.ColumnChunk, rows int64) {
	claims := ChunkClaims(original, rows)
	facts := r.From.Chunk(claims)
	copied.Statistics = format.Some(r.statistics(claims, &facts))
	sizes := format.SizeStatistics{UnencodedBytes: original.SizeStatistics.V.UnencodedBytes}
	sizes.RepHistogram, sizes.DefHistogram = facts.Rep, facts.Def
	copied.SizeStatistics = someIf(sizes.UnencodedBytes.Set || facts.Rep != nil || facts.Def != nil, sizes)
	if !r.To.NoBounds {
		shapes := r.From.Shapes(original)
		copied.Geospatial = shapes.Statistics()
	}
}

// ColumnIndex returns the column index of a copy, given the original's and the pages that it speaks of.
// It returns nil unless each page is known to hold only nulls, or has bounds that can be believed.
func (r Restater) ColumnIndex(index *format.ColumnIndex, pages []format.PageLocation, original *format.ColumnChunk, rows int64) *format.ColumnIndex {
	claims, err := PageClaims(r.From.column, original, index, pages, rows)
	if err != nil || !r.To.writesBounds() {
		return nil
	}
	chunk := r.From.Chunk(ChunkClaims(original, rows))
	facts, err := r.From.Pages(claims, index.BoundaryOrder, &chunk)
	if err != nil {
		return nil
	}
	builder := ChunkBuilder{Publisher: r.To}
	restated := &builder.index
	for i := range facts {
		page := r.statistics(claims[i], &facts[i])
		if !page.Min.Set && !facts[i].NoValues {
			return nil
		}
		restated.NullPages = append(restated.NullPages, facts[i].NoValues)
		restated.Mins = append(restated.Mins, page.Min.V)
		restated.Maxes = append(restated.Maxes, page.Max.V)
		if page.NullCount.Set {
			restated.NullCounts = append(restated.NullCounts, page.NullCount.V)
		}
		if page.NaNCount.Set {
			restated.NaNCounts = append(restated.NaNCounts, page.NaNCount.V)
		}
		restated.RepHistograms = append(restated.RepHistograms, facts[i].Rep...)
		restated.DefHistograms = append(restated.DefHistograms, facts[i].Def...)
	}
	// A list has an entry for every page, or is left out.
	column := r.From.column
	restated.NullCounts = ifComplete(restated.NullCounts, len(pages))
	restated.NaNCounts = ifComplete(restated.NaNCounts, len(pages))
	restated.RepHistograms = ifComplete(restated.RepHistograms, len(pages)*(int(column.MaxRep)+1))
	restated.DefHistograms = ifComplete(restated.DefHistograms, len(pages)*(int(column.MaxDef)+1))
	return builder.ColumnIndex()
}

func ifComplete(list []int64, length int) []int64 {
	if len(list) != length {
		return nil
	}
	return list
}

// statistics returns those of some claims that have become facts.
func (r Restater) statistics(c Claims, f *Facts) format.Statistics {
	restated := format.Statistics{NullCount: r.nullCount(c, f)}
	switch {
	case !r.To.isFloat():
	case f.NoValues:
		restated.NaNCount = someIf(c.NaNCount.Set, int64(0))
	case f.NoNaNs || f.SomeNaNs:
		restated.NaNCount = c.NaNCount
	}
	if f.NoBounds != "" || !r.To.writesBounds() {
		return restated
	}
	// The bounds point into the other file's footer, which need not stay in memory for them.
	least, greatest := bytes.Clone(f.Min), bytes.Clone(f.Max)
	if r.To.isFloat() && !r.To.TotalOrder {
		if f.SomeNaNs || f.OnlyNaNs {
			return restated // readers that ignore nan_count would skip the NaNs
		}
		least, greatest = widenZeros(least, greatest)
	}
	restated.Min, restated.MinExact = format.Some(least), c.MinExact
	restated.Max, restated.MaxExact = format.Some(greatest), c.MaxExact
	return restated
}

// nullCount returns the entries without a value, if a count or a histogram that is believed tells them.
func (r Restater) nullCount(c Claims, f *Facts) (nulls format.Opt[int64]) {
	var counted Facts
	values := r.From.countValues(&c, &counted)
	overruled := counted.NoValues != f.NoValues || counted.NoNulls != f.NoNulls // by the bounds, or the flag of a null page
	switch {
	case !values.Set || overruled:
	case r.From.column.MaxRep == 0:
		nulls = format.Some(c.Rows - values.V)
	case f.Def != nil:
		nulls.Set = true
		for _, count := range f.Def[:len(f.Def)-1] {
			nulls.V += count
		}
	}
	return nulls
}

// HasTotalOrder reports whether the file declares the IEEE 754 total order for the column.
func (t Trust) HasTotalOrder() bool { return t.declared == format.IEEE754TotalOrder }
