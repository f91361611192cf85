package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Markdown returns a section for each group, after a list of how they were measured.
func (r *Results) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "- Command: `%s`, on %s, with seed %d and scale %g\n", r.Command, r.Setup.Date, r.Seed, r.Scale)
	fmt.Fprintf(&b, "- Hardware: %s\n- Versions: %s\n", r.Setup.Hardware, strings.Join(r.Setup.Versions, ", "))
	fmt.Fprintf(&b, "- Times are milliseconds, the best of at least %d runs after warming up. "+
		"The ratio is the fastest peer's time over inlay's.\n", r.Runs*r.Rounds)
	for _, group := range r.Groups {
		fmt.Fprintf(&b, "\n## %s\n\n%s\n", title(group.Name), group.About)
		var measured []WorkloadResult
		for _, w := range group.Workloads {
			if w.Missing == "" {
				measured = append(measured, w)
			} else {
				fmt.Fprintf(&b, "\n%s was not measured: %s.\n", w.Name, w.Missing)
			}
		}
		for len(measured) > 0 {
			end := 1
			for end < len(measured) && measured[end].Ratio == measured[0].Ratio {
				end++
			}
			writeTable(&b, measured[:end])
			measured = measured[end:]
		}
	}
	return b.String()
}

func title(name string) string { return strings.ToUpper(name[:1]) + name[1:] }

func writeTable(b *strings.Builder, workloads []WorkloadResult) {
	var contenders []string
	for _, w := range workloads {
		for _, timing := range w.Timings {
			if !slices.Contains(contenders, timing.Name) {
				contenders = append(contenders, timing.Name)
			}
		}
	}
	row := func(cells ...string) { fmt.Fprintf(b, "| %s |\n", strings.Join(cells, " | ")) }
	b.WriteString("\n")
	row(slices.Concat([]string{"Workload", "What"}, contenders, []string{cmp.Or(workloads[0].Ratio, "Ratio")})...)
	fmt.Fprintf(b, "|---|---|%s\n", strings.Repeat("--:|", len(contenders)+1))
	logs, count := 0.0, 0
	for _, w := range workloads {
		cells := make([]string, len(contenders)+1)
		for _, timing := range w.Timings {
			cell := milliseconds(timing.Seconds)
			if timing.Bytes > 0 {
				cell += fmt.Sprintf(" (%.1f MiB)", float64(timing.Bytes)/(1<<20))
			}
			if timing.Peak > 0 {
				cell += fmt.Sprintf(", peak %d MiB", timing.Peak>>20)
			}
			if timing.Requests > 0 {
				cell += fmt.Sprintf(" (%d requests, %.1f MiB)", timing.Requests, float64(timing.Fetched)/(1<<20))
			}
			cells[slices.Index(contenders, timing.Name)] = cell
		}
		if _, ratio, ok := w.ratio(); ok {
			cells[len(contenders)] = fmt.Sprintf("**%.2f×**", ratio)
			logs, count = logs+math.Log(ratio), count+1
		}
		row(append([]string{w.Name, w.About}, cells...)...)
	}
	if count > 1 && workloads[0].Ratio == "" {
		fmt.Fprintf(b, "\nGeometric mean: **%.2f×**.\n", math.Exp(logs/float64(count)))
	}
}

func milliseconds(seconds float64) string {
	if seconds < 0.01 {
		return fmt.Sprintf("%.1f", seconds*1000)
	}
	return fmt.Sprintf("%.0f", seconds*1000)
}
