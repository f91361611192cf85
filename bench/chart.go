package main

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// The chart's geometry, in pixels.
const (
	chartWidth = 760
	plotLeft   = 210
	plotWidth  = 420
	plotTop    = 74
	rowHeight  = 20
	barHeight  = 13
)

// Chart draws a bar for each workload of the charted groups: its ratio, on a logarithmic axis. Bars
// start at 1, so that a loss points to the left.
func (r *Results) Chart() string {
	low, high, rows := 0.0, 1.0, 0 // powers of two
	var shown []GroupResult
	for _, group := range r.Groups {
		kept := GroupResult{Name: group.Name}
		for _, w := range group.Workloads {
			if _, ratio, ok := w.ratio(); ok && group.Charted {
				low, high = min(low, math.Floor(math.Log2(ratio))), max(high, math.Ceil(math.Log2(ratio)))
				kept.Workloads = append(kept.Workloads, w)
			}
		}
		if len(kept.Workloads) > 0 {
			shown, rows = append(shown, kept), rows+len(kept.Workloads)+1
		}
	}
	x := func(ratio float64) float64 { return plotLeft + plotWidth*(math.Log2(ratio)-low)/(high-low) }
	bottom := plotTop + (rows-1)*rowHeight

	var b strings.Builder
	text := func(x float64, y int, attributes, words string) {
		fmt.Fprintf(&b, "<text x=\"%.1f\" y=\"%d\" %s>%s</text>\n", x, y, attributes, html.EscapeString(words))
	}
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img" `+
		`font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#1f2328">`+"\n", chartWidth, bottom+40)
	const heading = "Speed of inlay over the fastest other engine on each workload"
	fmt.Fprintf(&b, "<title>%s</title>\n<rect width=\"100%%\" height=\"100%%\" rx=\"6\" fill=\"#fff\"/>\n", heading)
	const faint = `fill="#59636e"`
	text(16, 28, `font-size="16" font-weight="bold"`, heading)
	for power := low; power <= high; power++ {
		at, colour := x(math.Exp2(power)), "#d1d9e0"
		if power == 0 {
			colour = "#59636e"
		}
		fmt.Fprintf(&b, "<path d=\"M%.1f %dV%d\" stroke=\"%s\"/>\n", at, plotTop-8, bottom+4, colour)
		text(at, plotTop-14, `text-anchor="middle" `+faint, fmt.Sprintf("%g×", math.Exp2(power)))
	}
	y := plotTop
	for _, group := range shown {
		text(16, y+barHeight-2, `font-weight="bold"`, title(group.Name))
		for _, w := range group.Workloads {
			peer, ratio, _ := w.ratio()
			from, to, colour := x(1), x(ratio), "#0969da"
			if ratio < 1 {
				from, to, colour = to, from, "#bc4c00"
			}
			text(plotLeft-10, y+barHeight-2, `text-anchor="end"`, w.Name)
			fmt.Fprintf(&b, "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>\n", from, y, to-from, barHeight, colour)
			text(to+6, y+barHeight-2, `font-size="11"`, fmt.Sprintf("%.2f× %s", ratio, peer))
			y += rowHeight
		}
		y += rowHeight
	}
	text(16, bottom+26, `font-size="11" `+faint, r.Setup.Hardware)
	return b.String() + "</svg>\n"
}
