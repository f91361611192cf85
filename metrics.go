package inlay

import (
	"time"

	"github.com/inlay-go/inlay/internal/scan"
)

// Metrics adds up what scans cost. The zero value is ready, and concurrent scans may share one.
type Metrics struct{ metrics scan.Metrics }

// ColumnMetrics is what one leaf column has cost. Times are summed over goroutines.
type ColumnMetrics struct {
	Column            string // its path
	BytesRead         int64  // pages, page indexes and bloom filters
	BytesDecompressed int64
	PagesRead         int64 // data pages that were decompressed or decoded
	PagesSkipped      int64 // the others, as far as the metadata or the headers passed tell
	ReadTime          time.Duration
	DecompressTime    time.Duration
	DecodeTime        time.Duration
}

// Measure adds a scan's cost to m. The figures are complete when the scan's loop has ended.
func Measure(m *Metrics) ScanOption {
	return scanOption(func(o *scan.Options) {
		if o.Metrics = nil; m != nil {
			o.Metrics = &m.metrics
		}
	})
}

// Columns returns the figures of each column that was selected or filtered on, in the schema's order.
func (m *Metrics) Columns() []ColumnMetrics {
	var columns []ColumnMetrics
	for _, c := range m.metrics.Columns() {
		columns = append(columns, ColumnMetrics{c.Path, c.BytesRead, c.BytesDecompressed, c.PagesRead, c.PagesSkipped,
			c.Reading, c.Decompressing, c.Decoding})
	}
	return columns
}
