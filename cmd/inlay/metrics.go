package main

import (
	"fmt"
	"os"
	"time"

	"github.com/inlay-go/inlay/internal/column"
	"github.com/inlay-go/inlay/internal/scan"
	"github.com/inlay-go/inlay/internal/text"
)

// printMetrics prints what a scan cost, if --metrics asked. Times are summed over all cores.
func printMetrics(options *scan.Options) error {
	if options.Metrics == nil {
		return nil
	}
	columns := options.Metrics.Columns()
	if len(columns) == 0 {
		note("no Parquet column was read")
		return nil
	}
	headings := []text.Heading{{Title: "column"}}
	for _, title := range [][2]string{{"read", "bytes"}, {"decompressed", "bytes"}, {"read", "pages"}, {"skipped", "pages"},
		{"read", "ms"}, {"decompress", "ms"}, {"decode", "ms"}} {
		headings = append(headings, text.Heading{Title: title[0], Subtitle: title[1], Right: true})
	}
	grid := text.NewGrid(os.Stderr, styleOf(os.Stderr), headings...)
	add := func(name text.Cell, u column.Usage) {
		cells := []text.Cell{name, {Text: text.Size(u.BytesRead)}, {Text: text.Size(u.BytesDecompressed)},
			{Text: text.Number(u.PagesRead)}, {Text: text.Number(u.PagesSkipped)}}
		for _, spent := range []time.Duration{u.Reading, u.Decompressing, u.Decoding} {
			cells = append(cells, text.Cell{Text: fmt.Sprintf("%.2f", 1000*spent.Seconds())})
		}
		grid.AddCells(cells...)
	}
	var total column.Usage
	for _, c := range columns {
		add(text.Cell{Text: c.Path}, c.Usage)
		total.Add(c.Usage)
	}
	add(text.Cell{Text: "(all)", Look: text.Bold}, total)
	return grid.Flush()
}
