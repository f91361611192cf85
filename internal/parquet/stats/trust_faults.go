package stats

import (
	"bytes"

	"github.com/inlay-go/inlay/internal/parquet/format"
)

// faultOfChunk returns why the writer's bounds for a chunk cannot be believed, or "".
func (t Trust) faultOfChunk(c *Claims) string {
	switch {
	case t.polars && t.order == Float:
		return "Polars leaves pages with a NaN out of a chunk's bounds"
	case t.polars && t.order == Unsigned && t.column.Node.Logical.Bits >= 32:
		return "Polars merges the unsigned bounds of pages as if they were signed"
	}
	return t.faultOfBounds(c)
}

// faultOfPage is faultOfChunk for a page in the column index.
func (t Trust) faultOfPage(c *Claims) string {
	if t.lowMaxima && t.order == Bytes && isAllOnes(c.Max.V) {
		return "parquet-go may have cut its maximum without rounding up"
	}
	return t.faultOfBounds(c)
}

func isAllOnes(bound []byte) bool {
	return len(bound) > 0 && bytes.Count(bound, []byte{0xFF}) == len(bound)
}

// faultOfBounds has the faults that chunks and pages share.
func (t Trust) faultOfBounds(c *Claims) string {
	kind := t.column.Node.Logical.Kind
	forgetful := t.forgetfulFloats || t.forgetfulDictionaries && c.Dictionary || t.forgetfulHalves && kind == format.Float16
	// Where a time cannot be null, NaT is stored as the least integer.
	mayHoldNaT := t.column.MaxDef == 0 && (kind == format.Timestamp || kind == format.Time)
	switch {
	case forgetful && t.order == Float:
		return "its writer forgets the bounds that it had before a NaN"
	case t.borrowedBytes && t.order == Bytes && t.column.Node.Type != format.Boolean:
		return "arrow-go before 18.9 can write wrong bounds for strings and binary"
	case t.pandasBounds && c.Dictionary:
		return "fastparquet bounds a categorical in the order of its categories"
	case t.pandasBounds && mayHoldNaT:
		return "fastparquet leaves NaT out of the bounds"
	}
	return ""
}

// miscountsNulls reports whether the writer's null_count may be wrong for a column outside all lists.
func (t Trust) miscountsNulls(c *Claims) bool {
	mayLieInNullStruct := len(t.column.Names) > 1 && t.column.MaxDef > 0
	return t.wrongNulls || t.orphanedNulls && c.Dictionary && mayLieInNullStruct
}
