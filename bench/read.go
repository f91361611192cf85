package main

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inlay-go/inlay"
	"github.com/inlay-go/inlay/filter"
)

func init() {
	register(Group{
		Name: "read", Order: 1, Charted: true,
		About: "A file in the page cache is read to a table in memory. Tuned is `StringViews()` with `ReuseBuffers()`, " +
			"and purego is tuned and built with `-tags purego`. pyarrow wrote the files, with Snappy, unless stated.",
		Workloads: []Workload{
			reading("sales", "15 flat columns", "sales", query{}),
			reading("sales-zstd", "The same, with Zstd", "sales-zstd", query{}),
			reading("sales-gzip", "The same, with Gzip", "sales-gzip", query{}),
			reading("sales-brotli", "The same, with Brotli", "sales-brotli", query{}),
			reading("sales-delta", "The same, with delta encodings", "sales-delta", query{}),
			reading("sales-polars", "The same, written by Polars", "sales-polars", query{}),
			reading("sales-duckdb", "The same, written by DuckDB", "sales-duckdb", query{}),
			reading("sales-spark", "The same, written by Spark", "sales-spark", query{}),
			reading("readings", "Numbers with nulls, uncompressed", "readings", query{}),
			reading("visits", "Strings", "visits", query{}),
			reading("baskets", "Lists of numbers, structs and lists", "baskets", query{}),
			reading("traces", "84 leaves, 7 deep", "traces", query{}),
			reading("features", "3 of 4,000 columns", "features", query{Columns: []string{"f1", "f2000", "f3999"}}),
		},
	})
	filtering := func(name, about, file string, tests ...test) Workload {
		q := query{Tests: tests}
		return reading(name, fmt.Sprintf("`%s`: %s", q.where(), about), file, q)
	}
	register(Group{
		Name: "filter", Order: 2, Charted: true,
		About: "Every column of the matching rows is read to a table in memory. arrow-go has no filters, and pyarrow none inside lists.",
		Workloads: []Workload{
			filtering("range", "sorted", "sales", test{"invoice", ">=", 1000, ""}, test{"invoice", "<", 2000, ""}),
			filtering("needle", "a few rows", "sales", test{"product", "=", 31415, ""}),
			filtering("scattered", "1% of rows", "sales", test{"store", "<", 50, ""}),
			filtering("half", "50% of rows", "sales", test{"store", "<", 2500, ""}),
			filtering("string", "two columns", "sales", test{"currency", "=", "CHF", ""}, test{"weight", ">", 18, ""}),
			filtering("nested", "inside a list", "baskets", test{"product", "=", 2718, "items"}),
		},
	})
}

// A query is what to read, in a form that each contender can put in its own language.
type query struct {
	Columns []string `json:"columns,omitempty"` // none for all
	Tests   []test   `json:"tests,omitempty"`   // all must hold
}

// A test compares a column with a value or, if Within is set, that field of any struct in the list Within.
type test struct {
	Column string `json:"column"`
	Op     string `json:"op"`
	Value  any    `json:"value"`
	Within string `json:"within"`
}

func (q query) where() string {
	var terms []string
	for _, t := range q.Tests {
		term := fmt.Sprint(t.Column, " ", t.Op, " ", t.Value)
		if text, ok := t.Value.(string); ok {
			term = fmt.Sprintf("%s %s '%s'", t.Column, t.Op, text)
		}
		if t.Within != "" {
			term = fmt.Sprintf("any(%s, e -> e.%s)", t.Within, term)
		}
		terms = append(terms, term)
	}
	return strings.Join(terms, " and ")
}

var (
	nativePeers = []string{"Polars", "pyarrow", "DuckDB"}
	tuned       = []inlay.ScanOption{inlay.StringViews(), inlay.ReuseBuffers()}
)

func reading(name, about, file string, q query) Workload {
	contenders := slices.Insert(withPureGo("inlay tuned", scanning(file, q, tuned...)), 1,
		Contender{Name: "inlay default", Role: Variant, Prepare: scanning(file, q)})
	for _, peer := range nativePeers {
		if peer == "pyarrow" && slices.ContainsFunc(q.Tests, func(t test) bool { return t.Within != "" }) {
			continue
		}
		contenders = append(contenders, Contender{Name: peer, Role: Peer, Python: func(s *Session) []string {
			text, _ := json.Marshal(q) // of strings and numbers
			return []string{"peers.py", peer, "read", s.File(file), string(text)}
		}})
	}
	if len(q.Tests) == 0 {
		contenders = append(contenders, Contender{Name: "arrow-go", Role: Peer, Prepare: arrowGoReading(file, q.Columns)})
	}
	return Workload{Name: name, About: about, Files: []string{file}, Contenders: contenders}
}

// scanning times inlay from opening the file to releasing the result, which it holds whole as the peers do.
func scanning(file string, q query, options ...inlay.ScanOption) func(*Session) (Job, error) {
	return func(s *Session) (Job, error) {
		options, err := q.options(options)
		return func(ctx context.Context) (int64, error) { return release(load(ctx, s.File(file), options...)) }, err
	}
}

// options returns the query as scan options, after some others.
func (q query) options(others []inlay.ScanOption) ([]inlay.ScanOption, error) {
	options := slices.Clone(others)
	if len(q.Columns) > 0 {
		options = append(options, inlay.Select(q.Columns...))
	}
	if len(q.Tests) == 0 {
		return options, nil
	}
	where, err := filter.Parse(q.where())
	return append(options, inlay.Where(where)), err
}

func release(batches []arrow.RecordBatch, err error) (rows int64, _ error) {
	for _, batch := range batches {
		rows += batch.NumRows()
		batch.Release()
	}
	return rows, err
}

func load(ctx context.Context, name string, options ...inlay.ScanOption) ([]arrow.RecordBatch, error) {
	file, err := inlay.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return hold(file.Scan(ctx, options...))
}

func hold(scan iter.Seq2[arrow.RecordBatch, error]) (batches []arrow.RecordBatch, _ error) {
	for batch, err := range scan {
		if err != nil {
			return nil, err
		}
		batch.Retain()
		batches = append(batches, batch)
	}
	return batches, nil
}
