package stream

import (
	"bytes"
	"errors"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inlay-go/inlay/internal/base/fault"
	"github.com/inlay-go/inlay/internal/engine/scan"
	"github.com/inlay-go/inlay/internal/testkit"
)

// compressed returns a source that has some batches, each with the same array in every column.
func compressed(t *testing.T, batches, columns int, values arrow.Array) Source {
	var fields []arrow.Field
	var arrays []arrow.Array
	for i := range columns {
		fields = append(fields, testkit.Field(string(rune('a'+i)), values.DataType()))
		arrays = append(arrays, values)
	}
	var out bytes.Buffer
	w := ipc.NewWriter(&out, ipc.WithZstd())
	for range batches {
		if err := w.Write(array.NewRecordBatch(arrow.NewSchema(fields, nil), arrays, int64(values.Len()))); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return testkit.Must(OpenArrowStream("input", &out))
}

func int64s(values []int64) arrow.Array {
	builder := array.NewInt64Builder(memory.DefaultAllocator)
	builder.AppendValues(values, nil)
	return builder.NewArray()
}

func TestArrowInputKeepsToMaxRowSize(t *testing.T) {
	zeros := int64s(make([]int64, 1<<20)) // 8 MiB
	coded := array.NewDictionaryArray(&arrow.DictionaryType{IndexType: zeros.DataType(), ValueType: zeros.DataType()}, int64s([]int64{0}), zeros)
	for name, c := range map[string]struct {
		source     Source
		maxRowSize int64
		refused    bool
	}{
		"a large batch":           {compressed(t, 1, 9, zeros), 1, true},
		"under a higher limit":    {compressed(t, 1, 9, zeros), 80 << 20, false},
		"as many bytes in parts":  {compressed(t, 9, 1, zeros), 1, false},
		"dictionaries that add":   {compressed(t, 1, 9, coded), 1, true},
		"nulls without any bytes": {compressed(t, 1, 1, array.NewNull(1<<30)), 1, true},
		"one of several inputs":   {testkit.Must(Concat([]Part{{"x", compressed(t, 1, 1, zeros)}, {"y", compressed(t, 1, 9, zeros)}})), 1 << 20, true},
	} {
		_, err := Table{Source: c.source}.Count(t.Context(), &scan.Options{MaxRowSize: c.maxRowSize})
		if errors.Is(err, fault.ErrLimit) != c.refused || errors.Is(err, fault.ErrCorrupt) || !c.refused && err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
