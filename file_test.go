package inlay_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inlay-go/inlay"
	"github.com/inlay-go/inlay/internal/testkit"
)

func TestOptionsOutOfRangeAreNamed(t *testing.T) {
	file, err := inlay.Open("examples/sensors.parquet")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for says, option := range map[string]inlay.ScanOption{
		"BatchSize is 0": inlay.BatchSize(0), "Limit is -1": inlay.Limit(-1), "Offset is -1": inlay.Offset(-1),
		"RowRange is 5 to 2": inlay.RowRange(5, 2), "Concurrency is 0": inlay.Concurrency(0), "RowMask is nil": inlay.RowMask(nil),
		"RowMask has 0 values for 240 rows": inlay.RowMask(array.NewBooleanBuilder(memory.DefaultAllocator).NewBooleanArray()),
		"holds no strings":                  inlay.Dictionaries("reading"),
		"did you mean sensor?":              inlay.Select("Sensor"),
		"give it to Open":                   inlay.StringsAsBinary(),
	} {
		if _, err := file.Count(t.Context(), option); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
	if _, err := inlay.Open("examples/sensors.parquet", inlay.MaxSchemaDepth(255)); err == nil {
		t.Error("a depth of 255 was accepted")
	}
	if _, err := inlay.Open("examples/absent.parquet"); !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
}

func TestMetadataOfChunksAndPages(t *testing.T) {
	type row struct {
		N  int32
		Xs []float32
	}
	var out bytes.Buffer
	writer, err := inlay.NewRowWriter[row](&out, inlay.PageSize(2, 1<<20), inlay.Column("Xs", inlay.TotalOrderStatistics()), inlay.SortedBy("N desc"))
	if err == nil {
		err = errors.Join(writer.Write([]row{{3, []float32{1, 2}}, {2, nil}, {1, []float32{float32(math.NaN()), 4}}}...), writer.Close())
	}
	file, openErr := inlay.NewFile(bytes.NewReader(out.Bytes()), int64(out.Len()))
	if err != nil || openErr != nil {
		t.Fatal(err, openErr)
	}
	var got strings.Builder
	describe := func(s inlay.Statistics) {
		low, _ := s.Min()
		nans, stated := s.NaNCount()
		fmt.Fprintf(&got, " min %x nans %d %v r %v\n", low, nans, stated, s.RepetitionHistogram())
	}
	group := file.Metadata().RowGroups()[0]
	for leaf, column := range file.Metadata().Columns() {
		chunk, err := group.Chunk(leaf)
		if err != nil {
			t.Fatal(err)
		}
		order, _ := column.Order()
		fmt.Fprint(&got, column.Path(), " ", order, " ", chunk.Codec())
		describe(chunk.Statistics())
		pages, err := chunk.Pages()
		for _, page := range pages {
			start, end := page.RowRange()
			fmt.Fprint(&got, start, end, err)
			describe(page.Statistics())
		}
	}
	const want = `N TYPE_ORDER SNAPPY min 01000000 nans 0 false r []
0 2 <nil> min 02000000 nans 0 false r []
2 3 <nil> min 01000000 nans 0 false r []
Xs IEEE_754_TOTAL_ORDER SNAPPY min 0000803f nans 1 true r [3 2]
0 2 <nil> min 0000803f nans 0 true r [2 1]
2 3 <nil> min 00008040 nans 1 true r [1 1]
`
	if got.String() != want || fmt.Sprint(group.SortedBy()) != "[N desc]" {
		t.Errorf("sorted by %v, with\n%s", group.SortedBy(), &got)
	}
	if _, err := group.Chunk(2); err == nil {
		t.Error("there is a third chunk")
	}
}

func TestTheHighestConcurrencyReadsEveryRow(t *testing.T) {
	file, err := inlay.Open("examples/sensors.parquet")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var rows int64
	for batch, err := range file.Scan(t.Context(), inlay.Concurrency(math.MaxInt)) {
		if err != nil {
			t.Fatal(err)
		}
		rows += batch.NumRows()
	}
	if rows != file.NumRows() {
		t.Errorf("%d of %d rows", rows, file.NumRows())
	}
}

func TestMetricsOfAColumnThatIsPartlyRead(t *testing.T) {
	file, err := inlay.Open("examples/sensors.parquet")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var metrics inlay.Metrics
	for _, err := range file.Scan(t.Context(), inlay.Select("sensor"), inlay.Limit(1), inlay.Measure(&metrics)) {
		if err != nil {
			t.Fatal(err)
		}
	}
	c := metrics.Columns()[0]
	if c.Path() != "sensor" || c.PagesRead() != 1 || c.PagesSkipped() != 15 || c.BytesDecompressed() == 0 || c.BytesRead() <= c.BytesDecompressed() {
		t.Errorf("%+v", c)
	}
	if c.ReadTime()+c.DecompressTime()+c.DecodeTime() <= 0 {
		t.Errorf("no time was measured: %+v", c)
	}
}

func TestInt96UnitDropsFinerDigits(t *testing.T) {
	file, err := inlay.Open(testkit.Corpus(t, "apache/int96_from_spark.parquet"), inlay.Int96Unit(arrow.Millisecond))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var times []arrow.Timestamp
	for batch, err := range file.Scan(t.Context(), inlay.Limit(1)) {
		if err != nil {
			t.Fatal(err)
		}
		times = append(times, batch.Column(0).(*array.Timestamp).Value(0))
	}
	if len(times) != 1 || times[0] != 1704141296123 {
		t.Error(times)
	}
}
