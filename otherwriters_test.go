package inlay_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/inlay-go/inlay"
	"github.com/inlay-go/inlay/filter"
	"github.com/inlay-go/inlay/internal/testkit"
)

// A boundedColumn is a type that parquet-go writes, with some values and their spellings in a filter.
type boundedColumn struct {
	node     parquet.Node
	values   []any
	literals []string
}

func boundedColumns() []boundedColumn {
	ones := bytes.Repeat([]byte{0xFF}, 20)
	nan := math.NaN()
	return []boundedColumn{
		{parquet.Leaf(parquet.BooleanType), []any{false, true}, []string{"false", "true"}},
		{parquet.Int(32), []any{int32(-5), int32(0), int32(7)}, []string{"-5", "0", "7"}},
		{parquet.Int(64), []any{int64(-5), int64(0), int64(7)}, []string{"-5", "0", "7"}},
		{parquet.Uint(32), []any{uint32(0), uint32(7), uint32(math.MaxUint32)}, []string{"0", "7", "4294967295"}},
		{parquet.Uint(64), []any{uint64(0), uint64(7), uint64(math.MaxUint64)}, []string{"0", "7", "18446744073709551615"}},
		{parquet.Leaf(parquet.FloatType), []any{float32(-1), float32(1), float32(5), float32(nan)}, []string{"-1", "1", "5", "nan"}},
		{parquet.Leaf(parquet.DoubleType), []any{-1.0, 1.0, 5.0, nan}, []string{"-1", "1", "5", "nan"}},
		{parquet.String(), []any{"", "a", "a very long string, which is cut", "é"}, []string{"''", "'a'", "'a very long string, which is cut'", "'é'"}},
		{parquet.Leaf(parquet.ByteArrayType), []any{[]byte{}, []byte{1}, ones}, []string{"x''", "x'01'", fmt.Sprintf("x'%x'", ones)}},
		{parquet.Leaf(parquet.FixedLenByteArrayType(2)), []any{[2]byte{}, [2]byte{1, 2}, [2]byte{0xFF, 0}}, []string{"x'0000'", "x'0102'", "x'ff00'"}},
		{parquet.UUID(), []any{[16]byte{1}, [16]byte{15: 1}, [16]byte{0xFF}},
			[]string{"'01000000-0000-0000-0000-000000000000'", "'00000000-0000-0000-0000-000000000001'", "'ff000000-0000-0000-0000-000000000000'"}},
	}
}

// writtenByParquetGo returns a file with a column x of random values and nulls, in pages of a few rows.
func writtenByParquetGo(t *testing.T, rng *rand.Rand, c boundedColumn) *inlay.File {
	node := parquet.Optional(c.node)
	if rng.IntN(2) == 0 {
		node = parquet.Encoded(node, &parquet.RLEDictionary)
	}
	// The build information of a test need not have the version.
	options := []parquet.WriterOption{parquet.NewSchema("m", parquet.Group{"x": node}), parquet.PageBufferSize(1),
		parquet.CreatedBy("github.com/parquet-go/parquet-go", "0.32.1", "")}
	if rng.IntN(3) == 0 {
		options = append(options, parquet.SkipPageBounds("x"))
	}
	var stored bytes.Buffer
	writer := parquet.NewWriter(&stored, options...)
	for range 1 + rng.IntN(4) {
		page := make([]parquet.Row, 1+rng.IntN(testkit.Pick(rng, 4, 20)))
		for i := range page {
			page[i] = parquet.Row{parquet.ValueOf(testkit.Pick(rng, c.values...)).Level(0, 1, 0)}
			if rng.IntN(5) == 0 {
				page[i] = parquet.Row{parquet.NullValue().Level(0, 0, 0)}
			}
		}
		testkit.Must(writer.WriteRows(page))
	}
	testkit.Check(t, writer.Close())
	return testkit.Must(openStored(stored.Bytes()))
}

// copyOf appends a file to an empty one. Its statistics then lie under another writer's name.
func copyOf(t *testing.T, file *inlay.File) *inlay.File {
	var stored bytes.Buffer
	// A row group that is small beside the writer's would be encoded anew, and not copied.
	writer := testkit.Must(inlay.NewWriter(&stored, file.Schema(), inlay.RowGroupSize(file.NumRows(), 0)))
	testkit.Check(t, writer.Append(t.Context(), file))
	testkit.Check(t, writer.Close())
	return testkit.Must(openStored(stored.Bytes()))
}

func TestTheBoundsOfParquetGoLoseNoRow(t *testing.T) {
	for seed := range testkit.Rounds(30) {
		rng := rand.New(rand.NewPCG(seed, 1))
		for _, c := range boundedColumns() {
			original := writtenByParquetGo(t, rng, c)
			files := map[string]*inlay.File{"original": original, "copy": copyOf(t, original)}
			compare := func(label string, options ...inlay.ScanOption) {
				want := fmt.Sprint(testkit.Must(scanAll(t, original, append(options, inlay.NoSkipping())...)))
				for name, file := range files {
					got := fmt.Sprint(testkit.Must(scanAll(t, file, options...)))
					if got != want {
						t.Fatalf("seed %d, %v, %s: %s gives %s, and without skipping %s", seed, c.node.Type(), name, label, got, want)
					}
				}
			}
			for _, literal := range c.literals {
				text := fmt.Sprintf("x %s %s", testkit.Pick(rng, "=", "=", "!=", "<", "<=", ">", ">="), literal)
				compare(text, inlay.Where(testkit.Must(filter.Parse(text))))
			}
			key := testkit.Pick(rng, "x", "x desc")
			compare(key, inlay.Sort(key), inlay.Limit(1))
		}
	}
}

func TestTheOffsetIndexOfOldArrowGoIsNotUsedUnderAList(t *testing.T) {
	type row struct {
		Flat int32
		List []int32
	}
	for version, want := range map[string][2]bool{"18.7.0": {true, false}, "18.8.0": {true, true}} {
		var stored bytes.Buffer
		testkit.Check(t, parquet.Write(&stored, []row{{1, []int32{2}}}, parquet.CreatedBy("parquet-go", version, "")))
		group := testkit.Must(openStored(stored.Bytes())).Metadata().RowGroups()[0]
		for leaf, isUsed := range want {
			pages := testkit.Must(testkit.Must(group.Chunk(leaf)).Pages())
			if (len(pages) > 0) != isUsed {
				t.Errorf("%s: leaf %d has %d pages in its index", version, leaf, len(pages))
			}
		}
	}
}
