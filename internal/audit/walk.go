package audit

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/inlay-go/inlay/internal/column"
	"github.com/inlay-go/inlay/internal/fault"
	"github.com/inlay-go/inlay/internal/format"
	"github.com/inlay-go/inlay/internal/schema"
	"github.com/inlay-go/inlay/internal/stats"
)

// extremeBytes is how much of a string a summary keeps as an extreme, since one value can take gigabytes.
// It is more than any bound that the writer publishes.
const extremeBytes = 64 << 10

// page is a stored page and, if it is a data page, the truth about it. It is valid until the next.
type page struct {
	*column.Page
	column    *schema.Column
	entries   *column.Entries
	summary   stats.Summary
	firstRow  int64 // the number of rows that start before it
	startsRow bool

	dictionary *column.Entries
	used       []bool // by the page, for each entry of the dictionary
}

func (p *page) size() int64 { return int64(p.HeaderSize + len(p.Body)) }

func (p *page) location() format.PageLocation {
	return format.PageLocation{Offset: p.Offset, Size: int32(p.size()), FirstRow: p.firstRow}
}

func (p *page) valueOf(e *column.Entries, i int) []byte {
	if p.column.Node.Type == format.ByteArray {
		return e.Bytes[i]
	}
	width := max(p.column.Node.Width(), 1)
	return e.Fixed[i*width:][:width]
}

// eachEntry visits the level entries. The value is nil below the highest definition level.
func (p *page) eachEntry(visit func(row int64, def uint8, value []byte)) {
	e, row, next := p.entries, p.firstRow-1, 0
	for i := range e.Count {
		if len(e.Rep) == 0 || e.Rep[i] == 0 {
			row++
		}
		if len(e.Def) > 0 && e.Def[i] < p.column.MaxDef {
			visit(row, e.Def[i], nil)
		} else {
			visit(row, p.column.MaxDef, p.valueOf(e, next))
			next++
		}
	}
}

// eachDistinct visits every value at least once, and uses a dictionary to visit fewer.
func (p *page) eachDistinct(visit func(value []byte)) {
	if len(p.entries.Indices) == 0 {
		for i := range p.entries.Values {
			visit(p.valueOf(p.entries, i))
		}
		return
	}
	for _, index := range p.entries.Indices {
		if !p.used[index] {
			p.used[index] = true
			visit(p.valueOf(p.dictionary, int(index)))
		}
	}
	for _, index := range p.entries.Indices {
		p.used[index] = false
	}
}

func (p *page) summarise() {
	e := p.entries
	p.startsRow = e.Count > 0 && (len(e.Rep) == 0 || e.Rep[0] == 0)
	p.summary = stats.NewSummary(p.column)
	p.summary.AddLevels(e.Count, e.Rep, e.Def)
	if p.column.Node.Type != format.ByteArray {
		p.summary.AddFixed(e.Fixed, max(p.column.Node.Width(), 1))
		return
	}
	p.eachDistinct(func(value []byte) {
		if p.summary.Order == stats.Bytes {
			value = value[:min(len(value), extremeBytes)]
		}
		p.summary.Bound(value)
	})
	for _, value := range e.Bytes {
		p.summary.UnencodedBytes += int64(len(value))
	}
}

// layout is what a walk learns of a chunk as a whole.
type layout struct {
	entries, rows    int64
	start, end       int64
	dictionary, data format.Opt[int64] // the offset of the first such page
	encodings        []format.PageEncodingStats
	stranded         bool // the chunk's stated size holds more values than its counts allow
}

func (l *layout) add(p *page) {
	h := &p.Header
	l.end = p.Offset + p.size()
	switch {
	case h.Type == format.DictionaryPage:
		l.dictionary = format.Some(p.Offset)
	case h.Type.IsData():
		if !l.data.Set {
			l.data = format.Some(p.Offset)
		}
		l.entries, l.rows = l.entries+int64(p.entries.Count), l.rows+p.summary.RepHistogram[0]
	default:
		return
	}
	at := slices.IndexFunc(l.encodings, func(s format.PageEncodingStats) bool { return s.PageType == h.Type && s.Encoding == h.Encoding })
	if at < 0 {
		at, l.encodings = len(l.encodings), append(l.encodings, format.PageEncodingStats{PageType: h.Type, Encoding: h.Encoding})
	}
	l.encodings[at].Count++
}

// walk decodes a chunk's pages in order. Three claims say where they end: the chunk's size, its number of
// values, and its row group's rows. Any one may be false, so the walk ends when two are met.
func walk(ctx context.Context, chunk *column.Chunk, o *Options, visit func(*page) error) (*layout, error) {
	extent, stated := chunk.Extent(), chunk.Meta.NumValues
	l := &layout{start: extent.Offset, end: extent.Offset}
	counted := func() bool { return l.entries >= stated && l.rows >= chunk.Group.Rows }
	if counted() && (extent.Length == 0 || extent.Offset < int64(len(format.Magic))) {
		return l, nil
	}
	chunk.Meta.NumValues = math.MaxInt64 // or Pages would end by this claim alone
	defer func() { chunk.Meta.NumValues = stated }()
	inspector, p := chunk.NewInspector(), &page{column: chunk.Column}
	defer inspector.Close()
	for stored, err := range chunk.Pages() {
		if counted() { // only pages without values can follow
			if errors.Is(err, fault.ErrCorrupt) || err == nil && stored.Offset+int64(stored.HeaderSize+len(stored.Body)) > extent.End() {
				break
			} else if err == nil && stored.Header.NumValues > 0 && (l.end > l.start || stored.Header.Type.IsData()) {
				l.stranded = true
				break
			}
		}
		if err == nil {
			p.Page, p.firstRow = stored, l.rows
			err = p.decode(chunk, inspector, l)
		}
		if err == nil {
			err = ctx.Err()
		}
		if err == nil {
			err = visit(p)
		}
		if err != nil {
			return nil, err
		}
		if l.add(p); o.Progress != nil {
			o.Progress(p.size())
		}
		if l.end >= extent.End() && (l.entries >= stated || l.rows >= chunk.Group.Rows) {
			break
		}
	}
	return l, nil
}

func (p *page) decode(chunk *column.Chunk, inspector *column.Inspector, before *layout) (err error) {
	if p.entries, err = inspector.Decode(p.Page); err != nil {
		if mismatch := p.Verify(); mismatch != nil {
			return errChecksum{chunk.Locate(mismatch)}
		}
		return err
	}
	switch {
	case p.Header.Type == format.DictionaryPage && before.end > before.start:
		err = fault.Corrupt("a dictionary page is not the first of its chunk")
	case p.Header.Type == format.DictionaryPage:
		p.dictionary, p.used = p.entries, make([]bool, p.entries.Values)
	case p.Header.Type.IsData():
		if p.summarise(); p.firstRow == 0 && p.entries.Count > 0 && !p.startsRow {
			err = fault.Corrupt("the chunk starts in the middle of a row")
		}
	}
	return chunk.Locate(p.Locate(err))
}
