package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inlay-go/inlay/internal/format"
	"github.com/inlay-go/inlay/internal/schema"
	"github.com/inlay-go/inlay/internal/stats"
	"github.com/inlay-go/inlay/internal/text"
)

const (
	barWidth = 10
	// listedGroups is how many row groups are listed for people before --row-groups has to ask for more.
	listedGroups = 20
	// longestValue is the most letters of a metadata value that are shown to people.
	longestValue = 60
)

func metaCommand() *cobra.Command {
	return inspectCommand(&cobra.Command{
		Use:   "meta FILE",
		Short: "Describe row groups, and each column's size, encodings and statistics",
		Long: `Meta describes a Parquet file from its footer. Columns are summed over the row
groups; --format jsonl gives every chunk. Statistics are shown as the file
claims them, and "-" means that it makes no claim.`,
		Example: `  inlay meta examples/sensors.parquet
  inlay meta orders.parquet --row-groups 3 --columns total
  inlay meta orders.parquet --format jsonl`,
	}, func(i *inspection) error {
		if i.jsonl {
			return i.printMetaRecords()
		}
		return i.printMeta()
	})
}

func (i *inspection) printMeta() error {
	totals := make([]columnTotal, len(i.columns))
	for _, group := range i.groups {
		for c, column := range i.columns {
			chunk, err := i.chunkMeta(group, column)
			if err != nil {
				return err
			}
			totals[c].add(column, chunk)
		}
	}
	i.printFacts()
	if len(i.groups) == 0 {
		return nil
	}
	if err := i.printGroups(); err != nil {
		return err
	}
	if err := i.printStorage(totals); err != nil {
		return err
	}
	return i.printStatistics(totals)
}

// chunkMeta reads a chunk's metadata without judging it, since damaged files are worth describing too.
func (i *inspection) chunkMeta(group int, column *schema.Column) (*format.ColumnChunk, error) {
	chunk, err := i.file.Footer.RowGroups[group].Chunks.At(column.Index)
	return chunk, i.locate(err, group, column)
}

func (i *inspection) printFacts() {
	footer := i.file.Footer
	fact := func(name, value string) {
		fmt.Fprintf(i, "%s %s\n", i.Paint(text.Bold, fmt.Sprintf("%-11s", name)), text.Printable(value))
	}
	fact("file", i.file.Name)
	fact("size", text.Size(i.file.Size))
	fact("rows", text.Number(i.file.Rows))
	fact("row groups", text.Number(len(footer.RowGroups)))
	fact("columns", text.Number(len(i.file.Schema.Columns)))
	if footer.CreatedBy != "" {
		fact("created by", footer.CreatedBy)
	}
	for _, entry := range footer.KeyValues {
		value := entry.Value.V
		if len(value) > longestValue {
			value = "(" + text.Size(int64(len(value))) + ")"
		}
		fact("metadata", entry.Key+" = "+value)
	}
}

// groupSizes sums all of a row group's chunks, since the group's own totals are optional and often wrong.
func (i *inspection) groupSizes(group int) (stored, uncompressed int64, err error) {
	for _, column := range i.file.Schema.Columns {
		chunk, err := i.chunkMeta(group, column)
		if err != nil {
			return 0, 0, err
		}
		stored, uncompressed = stored+chunk.TotalCompressedSize, uncompressed+chunk.TotalUncompressedSize
	}
	return stored, uncompressed, nil
}

func (i *inspection) printGroups() error {
	headings := right("row group", "first row", "rows", "size", "uncompressed")
	sorted := slices.ContainsFunc(i.file.Footer.RowGroups, func(g format.RowGroup) bool { return len(g.SortingColumns) > 0 })
	if sorted {
		headings = append(headings, text.Heading{Title: "sorted by"})
	}
	fmt.Fprintln(i)
	grid, listed := i.grid(headings...), i.groups
	if !i.groupsChosen && i.Width > 0 {
		listed = listed[:min(len(listed), listedGroups)]
	}
	for _, index := range listed {
		stored, uncompressed, err := i.groupSizes(index)
		if err != nil {
			return err
		}
		group := i.file.Group(index)
		cells := []string{strconv.Itoa(index), text.Number(group.FirstRow), text.Number(group.Rows), text.Size(stored), text.Size(uncompressed)}
		if sorted {
			cells = append(cells, strings.Join(i.file.SortKeys(index), ","))
		}
		grid.Add(cells...)
	}
	err := grid.Flush()
	if rest := len(i.groups) - len(listed); rest > 0 {
		fmt.Fprintln(i, i.Paint(text.Dim, fmt.Sprintf("and %s: see --row-groups", text.Count(rest, "more row group"))))
	}
	return err
}

func (i *inspection) printStorage(totals []columnTotal) error {
	var all int64
	for _, total := range totals {
		all += total.stored
	}
	fmt.Fprintln(i)
	grid := i.grid(slices.Concat([]text.Heading{{Title: "column"}}, right("size", "share"), []text.Heading{{Whole: true}},
		right("ratio"), []text.Heading{{Title: "codec"}, {Title: "encodings"}})...)
	for c, total := range totals {
		share := float64(total.stored) / float64(max(all, 1))
		grid.AddCells(text.Cell{Text: i.columns[c].String()}, text.Cell{Text: text.Size(total.stored)},
			text.Cell{Text: fmt.Sprintf("%.1f%%", 100*share)}, text.Cell{Text: text.Bar(share, barWidth), Look: text.Cyan},
			text.Cell{Text: fmt.Sprintf("%.1f", float64(total.uncompressed)/float64(max(total.stored, 1)))},
			text.Cell{Text: strings.Join(total.codecs, ",")}, text.Cell{Text: strings.Join(total.encodings, ",")})
	}
	return grid.Flush()
}

func (i *inspection) printStatistics(totals []columnTotal) error {
	fmt.Fprintln(i)
	grid := i.grid(slices.Concat([]text.Heading{{Title: "column"}, {Title: "type"}}, statisticsHeadings, []text.Heading{{Title: "has"}})...)
	for c, total := range totals {
		column := i.columns[c]
		kind := column.Node.Type.String()
		if column.Node.Logical.Kind != format.NoLogical {
			kind = schema.Annotation(column.Node.Logical)
		}
		if i.orderOf(column) == format.IEEE754TotalOrder {
			total.extras = append(total.extras, "total-order")
		}
		grid.Add(slices.Concat([]string{column.String(), kind}, statisticsCells(column, total.statistics()), []string{strings.Join(total.extras, ",")})...)
	}
	return grid.Flush()
}

func (i *inspection) orderOf(column *schema.Column) format.ColumnOrder {
	if orders := i.file.Footer.ColumnOrders; column.Index < len(orders) {
		return orders[column.Index]
	}
	return format.NoOrder
}

// columnTotal sums a column's chunks. A statistic is known only if every chunk that needs it has it.
type columnTotal struct {
	chunks                    int
	stored, uncompressed      int64
	codecs, encodings, extras []string
	sum                       format.Statistics
	noMin, noMax              bool
}

func (t *columnTotal) add(column *schema.Column, chunk *format.ColumnChunk) {
	t.stored, t.uncompressed = t.stored+chunk.TotalCompressedSize, t.uncompressed+chunk.TotalUncompressedSize
	t.codecs = appendNew(t.codecs, chunk.Codec.String())
	for _, encoding := range valueEncodings(chunk) {
		t.encodings = appendNew(t.encodings, encoding.String())
	}
	if chunk.ColumnIndexOffset.Set {
		t.extras = appendNew(t.extras, "index")
	}
	if chunk.BloomFilterOffset.Set {
		t.extras = appendNew(t.extras, "bloom")
	}
	s := chunk.Statistics.V
	t.sum.NullCount = format.Opt[int64]{V: t.sum.NullCount.V + s.NullCount.V, Set: s.NullCount.Set && (t.sum.NullCount.Set || t.chunks == 0)}
	t.sum.NaNCount = format.Opt[int64]{V: t.sum.NaNCount.V + s.NaNCount.V, Set: s.NaNCount.Set && (t.sum.NaNCount.Set || t.chunks == 0)}
	t.chunks++
	if low, high, _ := boundsOf(s); low.Set || high.Set || chunk.NumValues > s.NullCount.V {
		t.noMin = !widen(column, &t.sum.Min, low, -1) || t.noMin
		t.noMax = !widen(column, &t.sum.Max, high, +1) || t.noMax
	}
}

// valueEncodings leaves out the encodings of levels and dictionaries, if the chunk tells them apart.
func valueEncodings(chunk *format.ColumnChunk) (encodings []format.Encoding) {
	for _, pages := range chunk.EncodingStats {
		if pages.PageType.IsData() {
			encodings = append(encodings, pages.Encoding)
		}
	}
	if encodings == nil {
		return chunk.Encodings
	}
	return encodings
}

// widen moves a bound in one direction to cover another, and reports whether the two could be compared.
func widen(column *schema.Column, bound *format.Opt[[]byte], other format.Opt[[]byte], direction int) bool {
	if !bound.Set || !other.Set {
		*bound = other
		return other.Set
	}
	order := stats.OrderOf(column)
	if order == stats.Unordered || !stats.WellFormed(column, bound.V) || !stats.WellFormed(column, other.V) {
		return false
	}
	if order == stats.Float && stats.IsNaN(other.V) != stats.IsNaN(bound.V) { // a NaN bounds no numbers
		if stats.IsNaN(bound.V) {
			*bound = other
		}
	} else if order.Compare(other.V, bound.V)*direction > 0 {
		*bound = other
	}
	return true
}

func (t *columnTotal) statistics() format.Statistics {
	s := t.sum
	s.Min.Set, s.Max.Set = s.Min.Set && !t.noMin, s.Max.Set && !t.noMax
	return s
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
