package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/inlay-go/inlay/internal/fault"
	"github.com/inlay-go/inlay/internal/format"
	"github.com/inlay-go/inlay/internal/rowset"
	"github.com/inlay-go/inlay/internal/schema"
	"github.com/inlay-go/inlay/internal/text"
)

// inspection is the part of a Parquet file that meta, pages or levels describes, and where to.
type inspection struct {
	report
	ctx     context.Context
	file    *parquetFile
	columns []*schema.Column
	groups  []int
	jsonl   bool

	groupsChosen bool
}

// inspectCommand completes a command that describes some columns and row groups of one file.
func inspectCommand(cmd *cobra.Command, describe func(*inspection) error) *cobra.Command {
	var in parquetFlags
	var style string
	var paths []string
	var groups format.Opt[rowset.Range]
	reportFlag(cmd, &style)
	inSection(cmd, "Rows and columns", func() {
		columnsFlag(cmd, &paths, "columns", "only these: a,b.c")
		rowGroupsFlag(cmd, &groups)
	})
	in.register(cmd)
	cmd.Args = wantArgs("FILE")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		file, err := in.openParquet(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		i := &inspection{report: newReport(), ctx: cmd.Context(), file: file, jsonl: style == jsonlFormat, groupsChosen: groups.Set}
		start, end, err := chosenGroups(file, groups)
		if err != nil {
			return err
		}
		for group := start; group < end; group++ {
			i.groups = append(i.groups, group)
		}
		if i.columns, err = chosenColumns(file.Schema, paths); err != nil {
			return fault.InFile(err, file.Name)
		}
		return i.finish(describe(i))
	}
	return cmd
}

func chosenColumns(s *schema.Schema, paths []string) (columns []*schema.Column, err error) {
	if paths == nil {
		return s.Columns, nil
	}
	leaves, err := s.Select(paths)
	for _, leaf := range leaves {
		if !slices.Contains(columns, s.Columns[leaf]) {
			columns = append(columns, s.Columns[leaf])
		}
	}
	return columns, err
}

// locate places an error in a chunk of the file.
func (i *inspection) locate(err error, group int, column *schema.Column) error {
	return fault.InFile(fault.InRowGroup(fault.InColumn(err, column.String()), group), i.file.Name)
}

// statisticsRecord is what a writer claims of a chunk or a page. What it left out is left out here.
type statisticsRecord struct {
	Min           json.RawMessage `json:"min,omitempty"`
	Max           json.RawMessage `json:"max,omitempty"`
	MinPlain      *[]byte         `json:"min_plain,omitempty"`
	MaxPlain      *[]byte         `json:"max_plain,omitempty"`
	MinExact      *bool           `json:"min_exact,omitempty"`
	MaxExact      *bool           `json:"max_exact,omitempty"`
	Deprecated    bool            `json:"deprecated_bounds,omitempty"`
	NullCount     *int64          `json:"null_count,omitempty"`
	NaNCount      *int64          `json:"nan_count,omitempty"`
	DistinctCount *int64          `json:"distinct_count,omitempty"`
}

// boundsOf falls back on the deprecated fields, in which old files have their bounds.
func boundsOf(s format.Statistics) (low, high format.Opt[[]byte], deprecated bool) {
	if s.Min.Set || s.Max.Set {
		return s.Min, s.Max, false
	}
	return s.DeprecatedMin, s.DeprecatedMax, s.DeprecatedMin.Set || s.DeprecatedMax.Set
}

func describeStatistics(column *schema.Column, s format.Statistics) *statisticsRecord {
	low, high, deprecated := boundsOf(s)
	record := &statisticsRecord{MinPlain: optional(low), MaxPlain: optional(high), Deprecated: deprecated,
		MinExact: optional(s.MinExact), MaxExact: optional(s.MaxExact),
		NullCount: optional(s.NullCount), NaNCount: optional(s.NaNCount), DistinctCount: optional(s.DistinctCount)}
	if low.Set {
		record.Min = text.Bound{Column: column, Plain: low.V}.JSON()
	}
	if high.Set {
		record.Max = text.Bound{Column: column, Plain: high.V}.JSON()
	}
	return record
}

var statisticsHeadings = []text.Heading{{Title: "nulls", Right: true}, {Title: "NaNs", Right: true}, {Title: "min"}, {Title: "max"}}

// absent stands in tables for what a file does not say, which differs from zero.
const absent = "-"

// statisticsCells spells the cells under statisticsHeadings.
func statisticsCells(column *schema.Column, s format.Statistics) []string {
	cells := []string{absent, absent, absent, absent}
	for i, count := range []format.Opt[int64]{s.NullCount, s.NaNCount} {
		if count.Set {
			cells[i] = text.Number(count.V)
		}
	}
	low, high, _ := boundsOf(s)
	for i, bound := range []format.Opt[[]byte]{low, high} {
		if bound.Set {
			cells[2+i] = text.Bound{Column: column, Plain: bound.V}.String()
		}
	}
	return cells
}

// span spells a range of rows by its first and last.
func span(first, count int64) string {
	switch count {
	case 0:
		return ""
	case 1:
		return text.Number(first)
	}
	return text.Number(first) + "-" + text.Number(first+count-1)
}

func right(titles ...string) (headings []text.Heading) {
	for _, title := range titles {
		headings = append(headings, text.Heading{Title: title, Right: true})
	}
	return headings
}

// title heads one of several grids.
func (i *inspection) title(follows bool, name, detail string) {
	if follows {
		fmt.Fprintln(i)
	}
	fmt.Fprintf(i, "%s  %s\n", i.Paint(text.Bold, text.Printable(name)), i.Paint(text.Dim, detail))
}
