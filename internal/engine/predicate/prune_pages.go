package predicate

import (
	"github.com/inlay-go/inlay/internal/base/bytecache"
	"github.com/inlay-go/inlay/internal/base/rowset"
	"github.com/inlay-go/inlay/internal/parquet/file"
	"github.com/inlay-go/inlay/internal/parquet/format"
	"github.com/inlay-go/inlay/internal/parquet/stats"
)

// pageFacts is what a chunk's column index can be trusted to say. A cache shares it between scans.
type pageFacts struct {
	stats.Tree
	damage string // why there are no zones
}

// A pageRun is consecutive pages with the outcomes of a test in them. Only a decided run has more than one page.
type pageRun struct {
	first, end int
	facts      *stats.Facts
	outcomes   outcomes
}

// searchPages covers the pages with runs. Where their bounds are in order, it looks at few of them.
func (m *chunkMetadata) searchPages(n *node) (runs []pageRun) {
	if len(m.pages.Zones) > 0 {
		const usualRuns = 24
		runs = make([]pageRun, 0, min(len(m.pages.Zones), usualRuns))
	}
	m.pages.Search(func(first, end int, facts *stats.Facts) bool {
		o := n.outcomes(facts)
		if end-first > 1 && !o.decided() {
			return false
		}
		runs = append(runs, pageRun{first: first, end: end, facts: facts, outcomes: o})
		return true
	})
	return runs
}

// pageRows returns the rows of the pages from first up to end.
func (m *chunkMetadata) pageRows(first, end int) rowset.Range {
	rows := rowset.Range{Start: m.locations[first].FirstRow, End: m.chunk.Group.Rows}
	if end < len(m.locations) {
		rows.End = m.locations[end].FirstRow
	}
	return rows
}

// readIndex loads the facts of each page. A missing or damaged index is no error: it leaves m.pages empty.
func (m *chunkMetadata) readIndex() error {
	if m.indexRead {
		return nil
	}
	m.indexRead = true
	meta := m.chunk.Meta
	if !meta.ColumnIndexOffset.Set || !meta.OffsetIndexOffset.Set {
		m.noIndex = "no page index"
		return nil
	}
	// The index of a single page could only repeat the chunk's statistics, if those are complete.
	hasBounds := m.facts.NoBounds == ""
	hasLevels := m.facts.Def != nil || m.chunk.Column.MaxRep == 0
	if dataPages(meta) == 1 && hasBounds && hasLevels {
		return nil
	}
	pages, err := file.OfChunk(m.chunk.Chunk, file.PageFactsPart, m.loadPageFacts)
	if err != nil {
		return err
	}
	offsets, err := m.chunk.OffsetIndex()
	if err != nil {
		return err
	}
	m.noIndex = pages.damage
	if offsets != nil && len(offsets.Pages) == len(pages.Zones) {
		m.pages, m.locations = pages.Tree, offsets.Pages
	}
	return nil
}

func (m *chunkMetadata) loadPageFacts() (*pageFacts, int64, error) {
	index, err := m.chunk.ColumnIndex()
	if err != nil {
		return nil, 0, err
	}
	offsets, err := m.chunk.OffsetIndex()
	if err != nil {
		return nil, 0, err
	}
	if index == nil || offsets == nil {
		return &pageFacts{damage: "the page index is damaged"}, 0, nil
	}
	var zones []stats.Facts
	claims, damage := stats.PageClaims(m.chunk.Column, m.chunk.Meta, index, offsets.Pages, m.chunk.Group.Rows)
	if damage == nil {
		zones, damage = m.trust.Pages(claims, index.BoundaryOrder, &m.facts)
	}
	if damage != nil {
		pages := &pageFacts{damage: "the page index is damaged: " + damage.Error()}
		return pages, bytecache.Allocated(len(pages.damage)), nil
	}
	stats.AddPageSizes(zones, offsets.UnencodedBytes, &m.facts)
	// The facts point into the index, and so keep it alive.
	pages := &pageFacts{Tree: m.trust.NewTree(zones)}
	return pages, pages.Size() + m.chunk.ColumnIndexSize(index), nil
}

// dataPages returns the number of a chunk's data pages, or 0 if its metadata does not say.
func dataPages(meta *format.ColumnChunk) (count int64) {
	for _, pages := range meta.EncodingStats {
		if pages.PageType.IsData() {
			count += int64(pages.Count)
		}
	}
	return count
}
