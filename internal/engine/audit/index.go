package audit

import (
	"errors"
	"strings"

	"github.com/inlay-go/inlay/internal/base/fault"
	"github.com/inlay-go/inlay/internal/parquet/file"
	"github.com/inlay-go/inlay/internal/parquet/format"
	"github.com/inlay-go/inlay/internal/parquet/stats"
)

// pageIndex follows a chunk's offset index and column index along its pages.
type pageIndex struct {
	offsets  *format.OffsetIndex // nil if there is none
	claims   []stats.Claims      // likewise
	order    format.BoundaryOrder
	unsorted int // the entry that breaks the order, or -1
	seen     int
	at       int  // the open page's entry, or -1
	misled   bool // one wrong location shifts those after it, so only the first is reported
}

// reportDamage turns the error of an index that cannot be decoded into a finding. It returns any other error.
func reportDamage(err error, name string, offset format.Opt[int64], length format.Opt[int32], report func(Finding)) error {
	if errors.Is(err, fault.ErrCorrupt) {
		report(finding(WrongOffsets, "the %d bytes at offset %d are no %s", length.V, offset.V, name))
		return nil
	}
	return err
}

func (x *pageIndex) load(s *auditedColumn, chunk *file.Chunk, report func(Finding)) (err error) {
	meta := chunk.Meta
	x.offsets, err = chunk.StoredOffsetIndex()
	err = reportDamage(err, "offset index", meta.OffsetIndexOffset, meta.OffsetIndexLength, report)
	if err != nil {
		return err
	}
	index, err := chunk.StoredColumnIndex()
	err = reportDamage(err, "column index", meta.ColumnIndexOffset, meta.ColumnIndexLength, report)
	if index == nil {
		return err
	}
	if x.offsets == nil {
		report(finding(WrongOffsets, "there is a column index, but no offset index"))
		return nil
	}
	x.claims, err = stats.PageClaims(s.Column, meta, index, x.offsets.Pages, chunk.Group.Rows)
	if err != nil {
		report(finding(WrongCount, "the column index does not fit %d pages: %v", len(x.offsets.Pages), err))
	}
	x.order = index.BoundaryOrder
	x.unsorted = s.breaksOrder(x.claims, index.BoundaryOrder)
	return nil
}

// next moves on to a data page, and returns what the column index claims of it.
func (x *pageIndex) next(p *page) (claims stats.Claims, ok bool) {
	x.at = -1
	if x.offsets == nil {
		return claims, false
	}
	listed := x.seen < len(x.offsets.Pages)
	if p.empty() && (!listed || x.offsets.Pages[x.seen].Offset != p.Offset) {
		return claims, false // an index need not list a page that holds nothing
	}
	if listed {
		x.at = x.seen
	}
	x.seen++
	if !listed || x.claims == nil {
		return claims, false
	}
	return x.claims[x.at], true
}

// checkPage compares what the indexes say of the open page's location and order with the page itself.
func (x *pageIndex) checkPage(s *auditedColumn, p *page, report func(Finding)) {
	at := x.at
	actual := format.PageLocation{Offset: p.Offset, Size: int32(p.Size()), FirstRow: p.firstRow}
	if at < 0 {
		return
	}
	claimed := x.offsets.Pages[at]
	switch {
	case x.misled:
	case claimed != actual:
		x.misled = true
		report(finding(WrongOffsets, "the offset index has it at offset %d, with %d bytes, from row %d; it is at %d, with %d, from row %d",
			claimed.Offset, claimed.Size, claimed.FirstRow, actual.Offset, actual.Size, actual.FirstRow))
	case !p.startsRow && !p.empty():
		x.misled = true
		report(finding(WrongOffsets, "there is an offset index, but the page starts in the middle of a row"))
	}
	if sizes := x.offsets.UnencodedBytes; at < len(sizes) && s.Node.Type == format.ByteArray && sizes[at] != p.summary.UnencodedBytes {
		report(finding(WrongCount, "the offset index counts %d bytes of values, but there are %d", sizes[at], p.summary.UnencodedBytes))
	}
	if x.claims != nil && at == x.unsorted {
		report(finding(WrongBounds, "the column index calls its bounds %s, but this page breaks that order", strings.ToLower(x.order.String())))
	}
}

func (x *pageIndex) conclude(report func(Finding)) {
	if x.offsets != nil && x.seen != len(x.offsets.Pages) {
		report(finding(WrongOffsets, "the offset index lists %d pages, but there are %d", len(x.offsets.Pages), x.seen))
	}
}
