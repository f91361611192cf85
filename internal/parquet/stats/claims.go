package stats

import (
	"errors"
	"slices"

	"github.com/inlay-go/inlay/internal/parquet/format"
	"github.com/inlay-go/inlay/internal/parquet/schema"
)

// Claims is what a file says about a chunk or a page, true or not.
type Claims struct {
	format.Statistics
	NullPage bool    // flagged in a column index as holding only nulls
	Rep, Def []int64 // level histograms
	Rows     int64
	Entries  format.Opt[int64] // the number of levels, nulls included; unset for a page

	Dictionary bool // the chunk has dictionary-encoded pages
}

// ChunkClaims gathers the claims about a chunk with the given number of rows.
func ChunkClaims(chunk *format.ColumnChunk, rows int64) Claims {
	sizes := &chunk.SizeStatistics.V
	return Claims{Statistics: chunk.Statistics.V, Rep: sizes.RepHistogram, Def: sizes.DefHistogram,
		Rows: rows, Entries: format.Some(chunk.NumValues), Dictionary: hasDictionary(chunk)}
}

func hasDictionary(chunk *format.ColumnChunk) bool {
	return slices.ContainsFunc(chunk.Encodings, format.Encoding.UsesDictionary)
}

// PageClaims gathers the claims about each page of a valid offset index. It fails if the lists do not line up.
func PageClaims(c *schema.Column, chunk *format.ColumnChunk, index *format.ColumnIndex, pages []format.PageLocation, rows int64) ([]Claims, error) {
	n := len(pages)
	reps, defs := int(c.MaxRep)+1, int(c.MaxDef)+1 // the lengths of one page's histograms
	absentOr := func(list []int64, length int) bool { return len(list) == 0 || len(list) == length }
	if len(index.NullPages) != n || len(index.Mins) != n || len(index.Maxes) != n ||
		!absentOr(index.NullCounts, n) || !absentOr(index.NaNCounts, n) ||
		!absentOr(index.RepHistograms, n*reps) || !absentOr(index.DefHistograms, n*defs) {
		return nil, errors.New("its lists are of unequal length")
	}
	claims := slices.Repeat([]Claims{{Dictionary: hasDictionary(chunk)}}, n)
	for i := range claims {
		end := rows
		if i+1 < n {
			end = pages[i+1].FirstRow
		}
		page := &claims[i]
		page.Rows = end - pages[i].FirstRow
		page.NullPage = index.NullPages[i]
		if !page.NullPage {
			page.Min, page.Max = format.Some(index.Mins[i]), format.Some(index.Maxes[i])
		}
		if len(index.NullCounts) > 0 {
			page.NullCount = format.Some(index.NullCounts[i])
		}
		if len(index.NaNCounts) > 0 {
			page.NaNCount = format.Some(index.NaNCounts[i])
		}
		if len(index.RepHistograms) > 0 {
			page.Rep = index.RepHistograms[i*reps:][:reps]
		}
		if len(index.DefHistograms) > 0 {
			page.Def = index.DefHistograms[i*defs:][:defs]
		}
	}
	return claims, nil
}

// OnlyDictionaryPages reports whether a chunk's metadata shows that its dictionary has all of its values.
func OnlyDictionaryPages(chunk *format.ColumnChunk) bool {
	usesDictionary := false
	if len(chunk.EncodingStats) > 0 {
		for _, pages := range chunk.EncodingStats {
			if !pages.PageType.IsData() || pages.Count == 0 {
				continue
			}
			if !pages.Encoding.UsesDictionary() {
				return false
			}
			usesDictionary = usesDictionary || pages.Count > 0
		}
		return usesDictionary
	}
	// Without encoding_stats there is only the list of encodings. RLE and BIT_PACKED are those of levels.
	// PLAIN proves nothing: it may be the dictionary page's, or that of data pages after a fallback.
	for _, encoding := range chunk.Encodings {
		if encoding.UsesDictionary() {
			usesDictionary = true
		} else if encoding != format.RLE && encoding != format.BitPacked {
			return false
		}
	}
	// In a boolean column, RLE can be the encoding of the values too.
	return usesDictionary && chunk.Type != format.Boolean
}
