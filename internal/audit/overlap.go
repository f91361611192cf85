package audit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/inlay-go/inlay/internal/column"
)

// span is where a walk found a chunk's pages. It is empty if there were no entries.
type span struct {
	place
	start, end int64
}

func (l *layout) span(chunk *column.Chunk) span {
	if l.entries == 0 {
		return span{}
	}
	return span{place{chunk.Group.Index, chunk.Column.Index}, l.start, l.end}
}

// overlap describes two chunks that lay claim to the same pages, or is empty. Pages do not say whose they
// are, so a false offset or count can lead a walk through another chunk's without any error.
func overlap(file *column.File, spans []span) string {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	for i := 1; i < len(spans); i++ {
		if a, b := spans[i-1], spans[i]; b.start < a.end {
			return fmt.Sprintf("column %s of row group %d and column %s of row group %d share the page at offset %d",
				file.Schema.Columns[a.leaf], a.group, file.Schema.Columns[b.leaf], b.group, b.start)
		}
	}
	return ""
}
