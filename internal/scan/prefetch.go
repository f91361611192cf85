package scan

import (
	"context"

	"github.com/inlay-go/inlay/internal/column"
	"github.com/inlay-go/inlay/internal/format"
	"github.com/inlay-go/inlay/internal/rowset"
	"github.com/inlay-go/inlay/internal/source"
)

// prefetch tells a reader that gains from it which parts of a row group will be read.
func (p *plan) prefetch(ctx context.Context, g *rowGroup) error {
	planner, ok := p.file.Reader.(source.Planner)
	if !ok {
		return nil
	}
	var ranges []source.Range
	for index, rows := range p.rowsNeeded(g.rows, g.settled) {
		if len(rows) == 0 {
			continue
		}
		chunk, err := g.Chunk(index)
		if err != nil {
			return err
		}
		needed, err := neededRanges(chunk, rows)
		if err != nil {
			return err
		}
		ranges = append(ranges, needed...)
	}
	g.fetching = planner.Plan(ctx, ranges)
	g.Planned = g.fetching
	return nil
}

// neededRanges leaves out a dictionary that the writer had given up before the first page that is wanted.
// It can be many times the size of that page. Should the guess be wrong, it costs a request.
func neededRanges(chunk *column.Chunk, rows rowset.Ranges) ([]source.Range, error) {
	ranges, err := chunk.Ranges(rows)
	if len(ranges) < 2 || len(chunk.Meta.EncodingStats) == 0 {
		return ranges, err
	}
	coded := 0
	for _, pages := range chunk.Meta.EncodingStats {
		if pages.PageType.IsData() && (pages.Encoding == format.RLEDictionary || pages.Encoding == format.PlainDictionary) {
			coded += int(pages.Count)
		}
	}
	index, err := chunk.OffsetIndex()
	if index != nil && coded >= 0 && coded < len(index.Pages) &&
		ranges[0].End() == index.Pages[0].Offset && ranges[1].Offset >= index.Pages[coded].Offset {
		ranges = ranges[1:]
	}
	return ranges, err
}
