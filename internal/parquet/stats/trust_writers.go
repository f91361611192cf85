package stats

import (
	"strings"

	"github.com/inlay-go/inlay/internal/parquet/format"
)

// Writer holds the ways in which a file's writer is known to get statistics wrong.
type Writer struct {
	orders []format.ColumnOrder

	// Polars merges the bounds of float and unsigned pages wrongly, and counts too many nulls.
	polars bool
	// unsignedDecimals compares the bytes of decimals, so that negative ones sort last.
	unsignedDecimals bool
	// unevenDecimals errs only on BYTE_ARRAY decimals, whose lengths differ.
	unevenDecimals bool
	// signedOnly knows no order but the signed one.
	signedOnly bool
	// reusedBuffers overwrites binary bounds with later values.
	reusedBuffers bool
	// partialBlooms leaves out of a bloom filter the values that came before it gave up a dictionary.
	partialBlooms bool
	// forgetfulBoxes starts a bounding box anew after a vertex that has a NaN in only one coordinate.
	forgetfulBoxes bool
	// forgetfulDictionaries starts the bounds of dictionary-encoded floats anew after a NaN, and leaves no sign of it.
	forgetfulDictionaries bool
	// forgetfulFloats does that in every encoding.
	forgetfulFloats bool
	// lowMaxima cuts a page's maximum that starts with many bytes of 0xFF, although it cannot round that up.
	lowMaxima bool
	anonymous bool
}

// WriterOf recognises a file's writer by created_by. A repaired file has none of its first writer's faults.
func WriterOf(footer *format.FileMetaData) *Writer {
	w := &Writer{orders: footer.ColumnOrders}
	if isRepaired(footer) {
		return w
	}
	by := format.ParseCreatedBy(footer.CreatedBy)
	switch {
	case by.Name == "":
		w.anonymous = true
	case by.Name == "polars" || by.Name == "arrow2": // Polars' writer descends from arrow2's
		w.polars = true
		w.unsignedDecimals = true
	case by.Name == "github.com/parquet-go/parquet-go" || by.Name == "github.com/segmentio/parquet-go":
		w.unsignedDecimals = true
		w.forgetfulDictionaries = true
		w.forgetfulFloats = by.Before(0, 28)
		w.lowMaxima = true
	case strings.Contains(by.Name, "parquet-go"): // arrow-go and others go by this name
		w.unsignedDecimals = true
	case by.Name == "parquet-mr":
		w.reusedBuffers = by.Before(1, 8)
		w.signedOnly = by.Before(1, 10)
	case by.Name == "parquet-cpp":
		w.signedOnly = by.Before(1, 3)
		w.unsignedDecimals = true
	case by.Name == "parquet-cpp-arrow":
		w.unsignedDecimals = by.Before(4)
	case by.Name == "parquet-mr-trino":
		w.partialBlooms = by.Before(461)
	case by.Name == "clickhouse":
		w.unsignedDecimals = by.Before(25, 9)
	case by.Name == "duckdb":
		w.forgetfulBoxes = true
	case by.Name == "parquet-rs":
		w.unevenDecimals = true
	}
	return w
}
