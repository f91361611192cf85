package stream

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/inlay-go/inlay/filter"
	"github.com/inlay-go/inlay/internal/base/fault"
	"github.com/inlay-go/inlay/internal/engine/expr"
	"github.com/inlay-go/inlay/internal/engine/scan"
	"github.com/inlay-go/inlay/internal/parquet/format"
	"github.com/inlay-go/inlay/internal/testkit"
)

func encoded(t testing.TB, batches ...arrow.RecordBatch) []byte {
	var out bytes.Buffer
	w := ipc.NewWriter(&out)
	for _, batch := range batches {
		if err := w.Write(batch); err != nil {
			t.Fatal(err)
		}
	}
	w.Close()
	return out.Bytes()
}

func sourceOf(t *testing.T, batches ...arrow.RecordBatch) Source {
	source, err := OpenArrowStream("input", bytes.NewReader(encoded(t, batches...)))
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func rowsOf(t *testing.T, source Source, options *scan.Options) (rows []any, err error) {
	for batch, err := range (Table{Source: source}).Scan(t.Context(), options) {
		if err != nil {
			return rows, err
		}
		if options.BatchSize > 0 && batch.NumRows() > int64(options.BatchSize) {
			t.Errorf("a batch has %d rows", batch.NumRows())
		}
		rows = append(rows, testkit.Rows(batch)...)
	}
	return rows, nil
}

func TestScanAgreesWithTestingEachRow(t *testing.T) {
	for seed := range uint64(150) {
		rng := rand.New(rand.NewPCG(seed, 0))
		fields := append(testkit.RandomSchema(rng).Fields(), testkit.Field("chosen", arrow.FixedWidthTypes.Boolean))
		rows := arrow.NewSchema(fields, nil)
		batches := []arrow.RecordBatch{testkit.RandomBatch(rng, rows, 70), testkit.RandomBatch(rng, rows, 0), testkit.RandomBatch(rng, rows, 30)}
		options := &scan.Options{Offset: rng.Int64N(2) * rng.Int64N(80), BatchSize: rng.IntN(20),
			Limit: format.Opt[int64]{V: rng.Int64N(50), Set: rng.IntN(2) == 0}}
		filtered, projected := rng.IntN(3) > 0, rng.IntN(2) == 0
		if filtered {
			options.Filter.Expr = expr.Tree(filter.Eq(filter.Col("chosen"), true))
		}
		if projected {
			options.Select = []string{`"` + fields[0].Name + `"`}
		}
		var want []any
		for _, row := range testkit.Rows(batches...) {
			if row := row.(map[string]any); filtered && row["chosen"] != true {
				continue
			} else if projected {
				want = append(want, map[string]any{fields[0].Name: row[fields[0].Name]})
			} else {
				want = append(want, row)
			}
		}
		if want = want[min(int(options.Offset), len(want)):]; options.Limit.Set {
			want = want[:min(int(options.Limit.V), len(want))]
		}
		got, err := rowsOf(t, sourceOf(t, batches...), options)
		if diff := testkit.Diff(want, got); diff != "" || err != nil {
			t.Fatalf("seed %d: %s %v", seed, diff, err)
		}
		if count, err := (Table{Source: sourceOf(t, batches...)}).Count(t.Context(), options); count != int64(len(want)) || err != nil {
			t.Fatalf("seed %d: counted %d of %d: %v", seed, count, len(want), err)
		}
	}
}

var (
	a = testkit.Field("a", arrow.PrimitiveTypes.Int32)
	b = testkit.Field("b", arrow.BinaryTypes.String)
)

func TestProjectionReachesIntoLists(t *testing.T) {
	source := sourceOf(t, testkit.Batch(`[{"a":1,"l":[{"a":2,"b":"x"},null]}]`, a, testkit.Field("l", arrow.ListOf(arrow.StructOf(a, b)))))
	want := testkit.Batch(`[{"l":[{"b":"x"},null]}]`, testkit.Field("l", arrow.ListOf(arrow.StructOf(b))))
	got, err := rowsOf(t, source, &scan.Options{Select: []string{"l.b"}})
	if diff := testkit.Diff(testkit.Rows(want), got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestConcatUnitesByName(t *testing.T) {
	wide := testkit.Field("a", arrow.PrimitiveTypes.Int64)
	source, err := Concat([]Part{{"one", sourceOf(t, testkit.Batch(`[{"a":1}]`, a))}, {"two", sourceOf(t, testkit.Batch(`[{"b":"x","a":2}]`, b, wide))}})
	if err != nil {
		t.Fatal(err)
	}
	got, err := rowsOf(t, source, &scan.Options{})
	if diff := testkit.Diff(testkit.Rows(testkit.Batch(`[{"a":1},{"a":2,"b":"x"}]`, wide, b)), got); diff != "" || err != nil {
		t.Error(diff, err)
	}
	_, err = Concat([]Part{{"one", sourceOf(t, testkit.Batch(`[]`, a))}, {"two", sourceOf(t, testkit.Batch(`[]`, testkit.Field("a", b.Type)))}})
	if err == nil || !strings.Contains(err.Error(), "in one") || !strings.Contains(err.Error(), "in two") {
		t.Errorf("a conflict gives %v", err)
	}
}

func TestAStreamCutInsideAMessageIsAnError(t *testing.T) {
	whole := encoded(t, testkit.Batch(`[{"a":1,"b":"x"}]`, a, b))
	whole, accepted := whole[:len(whole)-8], 0 // the end marker is optional
	for size := range len(whole) {
		source, err := OpenArrowStream("cut", bytes.NewReader(whole[:size]))
		if err == nil {
			_, err = rowsOf(t, source, &scan.Options{})
		}
		if err == nil {
			accepted++
		} else if !errors.Is(err, fault.ErrCorrupt) {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
	if accepted != 1 { // the schema alone is a stream without rows
		t.Errorf("%d cuts went unnoticed", accepted)
	}
}

func TestInvalidTextIsRefused(t *testing.T) {
	data := bytes.Replace(encoded(t, testkit.Batch(`[{"b":"good"}]`, b)), []byte("good"), []byte("ba\xffd"), 1)
	source, err := OpenArrowStream("input", bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	if _, err = rowsOf(t, source, &scan.Options{}); !errors.Is(err, fault.ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}

// samples returns a stream and a compressed file of the same rows.
func samples(t testing.TB) (rows arrow.RecordBatch, stream, file []byte) {
	coded := testkit.Field("coded", &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: b.Type})
	rows = testkit.Batch(`[{"coded":"x","view":"longer than twelve bytes","l":[{"a":1,"b":"y"},{"b":"z"}],"u":[0,1],"runs":"r"},{"u":[1,"v"]}]`,
		testkit.Field("u", arrow.DenseUnionOf([]arrow.Field{a, b}, []arrow.UnionTypeCode{0, 1})), testkit.Field("runs", arrow.RunEndEncodedOf(a.Type, b.Type)),
		coded, testkit.Field("view", arrow.BinaryTypes.StringView), testkit.Field("nulls", arrow.ListOf(arrow.Null)), testkit.Field("l", arrow.ListOf(arrow.StructOf(a, b))))
	var out bytes.Buffer
	w, err := ipc.NewFileWriter(&out, ipc.WithSchema(rows.Schema()), ipc.WithLZ4())
	if err != nil || w.Write(rows) != nil || w.Close() != nil {
		t.Fatal("writing the file failed")
	}
	return rows, encoded(t, rows), out.Bytes()
}

func openEither(data []byte) (Source, error) {
	if IsArrowFile(data) {
		return OpenArrowFile("input", bytes.NewReader(data), int64(len(data)))
	}
	return OpenArrowStream("input", bytes.NewReader(data))
}

// checkDamaged wants rows or an error, for memory in proportion.
func checkDamaged(t *testing.T, data []byte) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	source, err := openEither(data)
	if err == nil {
		_, err = Table{Source: source}.Count(t.Context(), &scan.Options{})
	}
	// An array of nulls is valid at any length, so damage there can only pass a limit.
	refused := errors.Is(err, fault.ErrCorrupt) || errors.Is(err, fault.ErrLimit)
	if err != nil && (!refused || strings.Contains(err.Error(), "runtime error")) {
		t.Errorf("got %v", err)
	}
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 128<<20 {
		t.Errorf("%d bytes took %d", len(data), after.TotalAlloc-before.TotalAlloc)
	}
}

func TestAFlippedBitInAnyByte(t *testing.T) {
	rows, stream, file := samples(t)
	rng := rand.New(rand.NewPCG(1, 2))
	for _, whole := range [][]byte{stream, file} {
		source, err := openEither(whole)
		if err != nil {
			t.Fatal(err)
		}
		for got, err := range source.Batches(t.Context()) {
			if err != nil || !array.RecordEqual(got, rows) {
				t.Fatal(got, err)
			}
		}
		for at := range whole {
			data := slices.Clone(whole)
			if data[at] ^= 1 << rng.IntN(8); !testing.Short() || at%8 == 3 {
				checkDamaged(t, data)
			}
		}
	}
}

func FuzzArrow(f *testing.F) {
	_, stream, file := samples(f)
	f.Add(stream)
	f.Add(file)
	f.Fuzz(checkDamaged)
}
