// Package inspect shows a file as it is stored: its pages, its levels, and the sums of its statistics.
// It repeats what the file claims, true or not. Package audit is what tests the claims.
package inspect

import (
	"bytes"
	"context"
	"iter"

	"github.com/inlay-go/inlay/internal/engine/column"
	"github.com/inlay-go/inlay/internal/parquet/file"
	"github.com/inlay-go/inlay/internal/parquet/format"
	"github.com/inlay-go/inlay/internal/parquet/stats"
)

// Page is a stored page. Only a data page has the other fields.
type Page struct {
	*file.Page
	FirstRow int64       // in the file
	Rows     int64       // that start in the page
	Indexed  *IndexEntry // nil if the column index has none for the page
}

// IndexEntry is what a column index claims of one page.
type IndexEntry struct {
	stats.Claims
	BoundaryOrder format.BoundaryOrder // of the whole index
}

// Pages yields a chunk's pages, each of which is valid until the next, and then at most one error.
// If the column index does not fit the pages, it is left out, and misfit is told why.
func Pages(ctx context.Context, chunk *file.Chunk, misfit func(error)) iter.Seq2[Page, error] {
	return func(yield func(Page, error) bool) {
		lister := pageLister{chunk: chunk, nextRow: chunk.Group.FirstRow}
		if err := lister.readIndexes(misfit); err != nil {
			yield(Page{}, err)
			return
		}
		for stored, err := range storedPages(ctx, chunk) {
			var page Page
			if err == nil {
				page, err = lister.describe(stored)
			}
			if !yield(page, err) || err != nil {
				return
			}
		}
	}
}

// storedPages is chunk.Pages that ends with the context's error, once there is one.
func storedPages(ctx context.Context, chunk *file.Chunk) iter.Seq2[*file.Page, error] {
	return func(yield func(*file.Page, error) bool) {
		for page, err := range chunk.Pages() {
			if err == nil {
				err = chunk.Locate(ctx.Err())
			}
			if !yield(page, err) || err != nil {
				return
			}
		}
	}
}

// pageLister describes one chunk's pages, in order.
type pageLister struct {
	chunk     *file.Chunk
	locations []format.PageLocation // of the offset index; nil without one
	claims    []stats.Claims        // of the column index; likewise
	order     format.BoundaryOrder
	inspector *column.Inspector // only where rows must be counted from levels
	nextRow   int64
}

func (l *pageLister) readIndexes(misfit func(error)) error {
	offsets, err := l.chunk.OffsetIndex()
	if err != nil || offsets == nil {
		return err
	}
	l.locations = offsets.Pages
	index, err := l.chunk.ColumnIndex()
	if err != nil || index == nil {
		return err
	}
	l.order = index.BoundaryOrder
	l.claims, err = stats.PageClaims(l.chunk.Column, l.chunk.Meta, index, l.locations, l.chunk.Group.Rows)
	if err != nil {
		misfit(err)
	}
	return nil
}

func (l *pageLister) describe(stored *file.Page) (Page, error) {
	page := Page{Page: stored}
	rows, err := l.rowsOf(stored)
	if err != nil || !stored.Header.Type.IsData() {
		return page, err
	}
	page.FirstRow = l.nextRow
	page.Rows = rows
	l.nextRow += rows
	if stored.Index < len(l.claims) {
		page.Indexed = &IndexEntry{Claims: l.claims[stored.Index], BoundaryOrder: l.order}
	}
	return page, nil
}

// rowsOf returns the number of rows that start in a data page. It decodes the page only if nothing else tells.
func (l *pageLister) rowsOf(page *file.Page) (int64, error) {
	header := &page.Header
	switch {
	case l.chunk.Column.MaxRep == 0:
		return int64(header.NumValues), nil
	case header.Type == format.DataPageV2:
		return int64(header.NumRows), nil
	case l.locations == nil:
		return l.countRows(page)
	case !header.Type.IsData():
		return 0, nil
	case page.Index+1 < len(l.locations):
		return l.locations[page.Index+1].FirstRow - l.locations[page.Index].FirstRow, nil
	case page.Index < len(l.locations):
		return l.chunk.Group.Rows - l.locations[page.Index].FirstRow, nil
	}
	return l.countRows(page)
}

// countRows counts a page's repetition levels of 0. It must be given the dictionary page too, which the others need.
func (l *pageLister) countRows(page *file.Page) (rows int64, err error) {
	if l.inspector == nil {
		l.inspector = column.NewInspector(l.chunk)
	}
	for entries, err := range l.inspector.Slices(page) {
		if err != nil {
			return 0, err
		}
		rows += int64(bytes.Count(entries.Rep, []byte{0}))
	}
	return rows, nil
}
