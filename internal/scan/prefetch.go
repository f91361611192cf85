package scan

import (
	"context"

	"github.com/inlay-go/inlay/internal/source"
)

// prefetch tells a reader that gains from it which parts of a row group will be read.
func (p *plan) prefetch(ctx context.Context, g *rowGroup) error {
	planner, ok := p.file.Reader.(source.Planner)
	if !ok {
		return nil
	}
	columns := map[int]bool{}
	for _, leaf := range p.leaves {
		columns[leaf.Column().Index] = true
	}
	for _, index := range p.tested {
		columns[index] = true
	}
	var ranges []source.Range
	for index := range p.file.Schema.Columns {
		if !columns[index] {
			continue
		}
		chunk, err := g.Chunk(index)
		if err != nil {
			return err
		}
		needed, err := chunk.Ranges(g.rows)
		if err != nil {
			return err
		}
		ranges = append(ranges, needed...)
	}
	g.fetching = planner.Plan(ctx, ranges)
	g.Planned = g.fetching
	return nil
}
