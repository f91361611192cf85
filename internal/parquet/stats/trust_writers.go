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
	// forgetfulFloats starts the bounds of floats anew after a NaN, and leaves no sign of it.
	forgetfulFloats bool
	// forgetfulDictionaries does that only if they are dictionary-encoded, and forgetfulHalves only for FLOAT16.
	forgetfulDictionaries, forgetfulHalves bool
	// lowMaxima cuts a page's maximum that starts with many bytes of 0xFF, although it cannot round that up.
	lowMaxima bool
	// borrowedBytes leaves the empty value out of binary bounds, or lets them change with the caller's buffer.
	borrowedBytes bool
	// misplacedPages gives the statistics of a whole dictionary array to the page in which it starts.
	misplacedPages bool
	// denseBlooms leaves the values of a dictionary array out of a bloom filter.
	denseBlooms bool
	// wrongNulls misses some nulls, and takes some values for nulls.
	wrongNulls bool
	// orphanedNulls misses the nulls of the structs around a dictionary array.
	orphanedNulls bool
	// pandasBounds takes bounds from pandas, which orders a categorical by its categories, and passes over NaT.
	pandasBounds bool
	anonymous    bool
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
	case by.IsArrowGo():
		w.unsignedDecimals = true
		w.forgetfulHalves = true
		w.orphanedNulls = true
		w.borrowedBytes = by.Before(18, 9)
		w.misplacedPages = by.Before(18, 8)
		w.denseBlooms = by.Before(18, 8)
	case strings.Contains(by.Name, "parquet-go"): // that of xitongsys, or one that cannot be told from it
		w.unsignedDecimals = true
		w.forgetfulFloats = true
		w.wrongNulls = true
	case by.Name == "fastparquet-python":
		w.pandasBounds = true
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
