package dataset_test

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inlay-go/inlay"
	"github.com/inlay-go/inlay/dataset"
	"github.com/inlay-go/inlay/internal/testkit"
)

func writeAll(t testing.TB, folder string, batches []arrow.RecordBatch, options ...dataset.WriteOption) error {
	w, err := dataset.NewWriter(t.Context(), folder, batches[0].Schema(), options...)
	if err != nil {
		return err
	}
	defer w.Abort()
	for _, batch := range batches {
		if err := w.Write(batch); err != nil {
			return err
		}
	}
	return w.Close()
}

func withKey(batch arrow.RecordBatch, key func() int64) arrow.RecordBatch {
	keys := array.NewInt64Builder(memory.DefaultAllocator)
	for range batch.NumRows() {
		keys.Append(key())
	}
	fields := append(slices.Clone(batch.Schema().Fields()), arrow.Field{Name: "part", Type: keys.Type()})
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), append(slices.Clone(batch.Columns()), keys.NewArray()), batch.NumRows())
}

func TestRandomTablesComeBackByPartition(t *testing.T) {
	for seed := range uint64(25) {
		rng := rand.New(rand.NewPCG(seed, 2))
		rows, folder := testkit.RandomSchema(rng), t.TempDir()
		var batches []arrow.RecordBatch
		for i := range int64(6) {
			keys := func() int64 { return 10 + rng.Int64N(12) }
			if seed%3 == 0 { // open files fall idle, and give way
				keys = func() int64 { return 10 + 3*i + rng.Int64N(4) }
			}
			batches = append(batches, withKey(testkit.RandomBatch(rng, rows, 1+rng.IntN(40)), keys))
		}
		testkit.Check(t, writeAll(t, folder, batches, dataset.PartitionBy("part"), dataset.BufferSize(1<<rng.IntN(20))))
		want := testkit.Rows(batches...)
		slices.SortStableFunc(want, func(a, b any) int {
			return cmp.Compare(a.(map[string]any)["part"].(int64), b.(map[string]any)["part"].(int64))
		})
		if diff := testkit.Diff(want, scan(t, open(t, folder))); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
	}
}

var oddValues = []string{" ", ".", "..", "../../up", "/abs", `a\b`, "a=b", "100%", "%41", "a b+c", "x\ny", "Zürich 東京", "_hidden", "NULL",
	"__HIVE_DEFAULT_PARTITION__", "q?*[:#"}

func oddBatch(t *testing.T, values []string) arrow.RecordBatch {
	rows := []string{`{"id": -1}`}
	for i, value := range values {
		rows = append(rows, fmt.Sprintf(`{"id": %d, "k": %q}`, i, value))
	}
	return batchOf(t, schemaOf(t, idOnly+"optional string k;"), strings.Join(rows, ","))
}

func sortByID(rows []any) []any {
	slices.SortFunc(rows, func(a, b any) int {
		return cmp.Compare(a.(map[string]any)["id"].(int64), b.(map[string]any)["id"].(int64))
	})
	return rows
}

func TestAValueNeverEscapesItsFolder(t *testing.T) {
	parent, batch := t.TempDir(), oddBatch(t, oddValues)
	testkit.Check(t, writeAll(t, filepath.Join(parent, "t"), []arrow.RecordBatch{batch}, dataset.PartitionBy("k")))
	for _, name := range filesIn(t, parent) {
		if matched, _ := filepath.Match("t/k=*/part-00000.parquet", name); !matched {
			t.Errorf("wrote %s", name)
		}
	}
	if diff := testkit.Diff(testkit.Rows(batch), sortByID(scan(t, open(t, filepath.Join(parent, "t"))))); diff != "" {
		t.Error(diff)
	}
}

func TestAnEmptyPartitionValueIsRefused(t *testing.T) {
	parent := t.TempDir()
	err := writeAll(t, filepath.Join(parent, "t"), []arrow.RecordBatch{oddBatch(t, []string{"a", ""})}, dataset.PartitionBy("k"))
	if !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
	testkit.ExpectError(t, err, "row 2, column k", "empty partition value")
	if left := filesIn(t, parent); len(left) > 0 {
		t.Errorf("it left %q", left)
	}
}

func TestTheEmptyPartitionValueOfOtherWritersIsRead(t *testing.T) {
	folder := t.TempDir()
	save(t, filepath.Join(folder, "k=", "0.parquet"), encode(t, batchOf(t, schemaOf(t, idOnly), `{"id": 1}`)))
	want := batchOf(t, schemaOf(t, idOnly+"optional string k;"), `{"id": 1, "k": ""}`)
	if diff := testkit.Diff(testkit.Rows(want), scan(t, open(t, folder))); diff != "" {
		t.Error(diff)
	}
}

func TestPartitionTypesComeBack(t *testing.T) {
	rows := schemaOf(t, idOnly+`optional int32 day (DATE); optional boolean flag; optional double x;
		optional int64 at (TIMESTAMP(MICROS,true)); optional int64 _n;`)
	batch := batchOf(t, rows, `{"id": 1, "day": "2024-02-29", "flag": true, "x": 2, "at": "2024-01-01T10:00:00.25Z", "_n": -4}, {"id": 2}`)
	folder := t.TempDir()
	testkit.Check(t, writeAll(t, folder, []arrow.RecordBatch{batch}, dataset.PartitionBy("day", "flag", "x", "at", "_n")))
	if d := open(t, folder); !d.Schema().Equal(rows) || testkit.Diff(testkit.Rows(batch), scan(t, d)) != "" {
		t.Errorf("%s\n%v", d.Schema(), scan(t, d))
	}
}

// noise returns batches of about 110 bytes a row, of which half do not compress.
func noise(rng *rand.Rand, rows int) arrow.RecordBatch {
	values := array.NewBinaryBuilder(memory.DefaultAllocator, arrow.BinaryTypes.Binary)
	for range rows {
		value := make([]byte, 100)
		for i := range 6 {
			binary.LittleEndian.PutUint64(value[8*i:], rng.Uint64())
		}
		values.Append(value)
	}
	return array.NewRecordBatch(arrow.NewSchema([]arrow.Field{{Name: "v", Type: values.Type()}}, nil), []arrow.Array{values.NewArray()}, int64(rows))
}

func TestFilesStayUnderTheirSize(t *testing.T) {
	const limit = 100_000
	rng := rand.New(rand.NewPCG(3, 3))
	for _, codec := range []inlay.Codec{inlay.Uncompressed, inlay.Snappy} {
		folder, batches := t.TempDir(), []arrow.RecordBatch{noise(rng, 7000), noise(rng, 3), noise(rng, 3000)}
		testkit.Check(t, writeAll(t, folder, batches, dataset.MaxFileSize(limit), dataset.WriteOptions(inlay.Compression(codec))))
		names := filesIn(t, folder)
		for i, name := range names {
			info, err := os.Stat(filepath.Join(folder, name))
			if testkit.Check(t, err); info.Size() > limit || info.Size() < limit*3/4 && i < len(names)-1 {
				t.Errorf("%v: %s has %d bytes", codec, name, info.Size())
			}
		}
		if diff := testkit.Diff(testkit.Rows(batches...), scan(t, open(t, folder))); diff != "" {
			t.Error(diff)
		}
	}
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // which empties the pools
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestManyPartitionsTakeBoundedMemory(t *testing.T) { writeManyPartitions(t, 100) }

func writeManyPartitions(t *testing.T, partitions int64) {
	const buffer = 4 << 20
	rng, folder := rand.New(rand.NewPCG(4, 4)), t.TempDir()
	batch := withKey(noise(rng, 20_000), func() int64 { return rng.Int64N(partitions) })
	heap, files := liveHeap(), descriptors()
	w, err := dataset.NewWriter(t.Context(), folder, batch.Schema(), dataset.PartitionBy("part"), dataset.BufferSize(buffer))
	testkit.Check(t, err)
	defer w.Abort()
	for range 12 {
		testkit.Check(t, w.Write(batch))
	}
	if grown := liveHeap() - heap; grown > 2*buffer || descriptors() > files+10 {
		t.Errorf("after 26 MB, it holds %d bytes and %d descriptors", grown, descriptors()-files)
	}
	testkit.Check(t, w.Close())
	d := open(t, folder)
	if rows, err := d.Count(t.Context()); err != nil || rows != 12*batch.NumRows() || int64(len(d.Files())) > partitions {
		t.Errorf("%d rows in %d files (%v)", rows, len(d.Files()), err)
	}
}

func TestATableWithoutRowsKeepsItsSchema(t *testing.T) {
	folder := t.TempDir()
	testkit.Check(t, writeAll(t, folder, []arrow.RecordBatch{oddBatch(t, nil).NewSlice(0, 0)}, dataset.PartitionBy("k")))
	wantColumns(t, open(t, folder).Schema(), "id int64, k utf8")
}

func TestAFailedWriteLeavesTheOldTable(t *testing.T) {
	parent := t.TempDir()
	folder, by := filepath.Join(parent, "t"), dataset.PartitionBy("k")
	good, bad := oddBatch(t, []string{"a"}), oddBatch(t, []string{"b", strings.Repeat("x", 300)})
	testkit.Check(t, writeAll(t, folder, []arrow.RecordBatch{good}, by))
	before := filesIn(t, parent)

	if err := writeAll(t, folder, []arrow.RecordBatch{good}, by); !errors.Is(err, fs.ErrExist) {
		t.Errorf("without Replace: %v", err)
	}
	testkit.ExpectError(t, writeAll(t, folder, []arrow.RecordBatch{good, bad}, by, dataset.Replace(), dataset.BufferSize(1)), "row 4, column k", "302 bytes")
	ctx, cancel := context.WithCancel(t.Context())
	w, err := dataset.NewWriter(ctx, folder, good.Schema(), by, dataset.Replace(), dataset.BufferSize(1))
	testkit.Check(t, errors.Join(err, w.Write(good)))
	if cancel(); !errors.Is(w.Close(), context.Canceled) {
		t.Error("a cancelled writer closed")
	}
	if after := filesIn(t, parent); !slices.Equal(before, after) {
		t.Errorf("%q became %q", before, after)
	}
}

func TestBadWriters(t *testing.T) {
	rows := schemaOf(t, idOnly+"optional group s { optional int32 a; }")
	for want, option := range map[string]dataset.WriteOption{
		"did you mean id":        dataset.PartitionBy("ib"),
		"not a top-level column": dataset.PartitionBy("s.a"),
		"of type struct":         dataset.PartitionBy("s"),
		"id twice":               dataset.PartitionBy("id", "id"),
		"must be at least":       dataset.MaxFileSize(100),
		"nope":                   dataset.WriteOptions(inlay.SortedBy("nope")),
	} {
		folder := t.TempDir()
		_, err := dataset.NewWriter(t.Context(), folder, rows, option)
		if testkit.ExpectError(t, err, want); len(filesIn(t, folder)) > 0 {
			t.Errorf("%s: files were left", want)
		}
	}
	_, err := dataset.NewWriter(t.Context(), t.TempDir(), schemaOf(t, idOnly), dataset.PartitionBy("id"))
	testkit.ExpectError(t, err, "every column")
	_, err = dataset.Create(t.Context(), filepath.Join(t.TempDir(), "a"), dataset.PartitionBy("id"))
	testkit.ExpectError(t, err, "NewWriter")
}
