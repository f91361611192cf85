package stats

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/inlay-go/inlay/internal/parquet/format"
	"github.com/inlay-go/inlay/internal/parquet/schema"
)

// Facts is what can be relied on about a chunk or page. Anything that it does not rule out may be present.
type Facts struct {
	// Min and Max are valid only if NoBounds is empty. They bound the values that are not NaN, or
	// if OnlyNaNs is set, the NaNs. Floats are bounded under totalOrder, whichever order the file has.
	Min, Max []byte
	NoBounds string // why there are no bounds
	Exact    bool   // the file does not mark a bound as inexact, so both should occur in the data

	NoValues bool // every entry is a null or an empty list
	NoNaNs   bool // always true of a type that is not a float
	SomeNaNs bool // nan_count shows that there are NaNs
	OnlyNaNs bool // every value is a NaN
	NoNulls  bool // every entry has the maximum definition level

	Rep, Def []int64 // the level histograms; nil if they are absent or not trusted

	UnencodedBytes format.Opt[int64] // of all byte arrays together; set only by AddSize and AddPageSizes
}

// MayHaveLevel reports whether an entry may have a definition level in [from, to).
// maxDef is the column's maximum level, which is that of a value.
func (f *Facts) MayHaveLevel(from, to, maxDef int) bool {
	for level := from; level < min(to, maxDef+1); level++ {
		switch {
		case level < maxDef && f.NoNulls:
		case level == maxDef && f.NoValues:
		case f.Def != nil && f.Def[level] == 0:
		default:
			return true
		}
	}
	return false
}

// Trust decides which claims about one column can be believed.
type Trust struct {
	*Writer
	column   *schema.Column
	order    Order
	declared format.ColumnOrder
}

// Trust returns the Trust for a column. columns is the number of columns in the file:
// the footer's column_orders are ignored unless there is one for each.
func (w *Writer) Trust(c *schema.Column, columns int) Trust {
	t := Trust{Writer: w, column: c, order: OrderOf(c)}
	if len(w.orders) == columns {
		t.declared = w.orders[c.Index]
	}
	return t
}

// Chunk returns what can be believed of a chunk's claims.
func (t Trust) Chunk(claims Claims) Facts {
	facts, _ := t.factsOf(claims, t.faultOfChunk(&claims))
	return facts
}

// Pages returns what can be believed of each page. It returns an error if the column index
// contradicts itself or the chunk, or its writer misplaces its entries. Then none of it should be used.
func (t Trust) Pages(claims []Claims, sorted format.BoundaryOrder, chunk *Facts) ([]Facts, error) {
	if t.misplacedPages && len(claims) > 0 && claims[0].Dictionary {
		return nil, errors.New("arrow-go before 18.8 gives the statistics of a dictionary array to the wrong pages")
	}
	pages := make([]Facts, len(claims))
	// For a column that is to have no bounds, parquet-go still writes an index, and fills it with zeros.
	placeholders := chunk.NoBounds != "" && !slices.ContainsFunc(claims, hasNonZeroBound)
	var previous *Facts
	for i := range pages {
		distrust := t.faultOfPage(&claims[i])
		if placeholders {
			distrust = "its bounds are placeholders"
		}
		facts, err := t.factsOf(claims[i], distrust)
		if err != nil {
			return nil, fmt.Errorf("in page %d, %w", i, err)
		}
		pages[i] = facts
		page := &pages[i]
		if page.NoBounds != "" || page.OnlyNaNs {
			continue
		}
		// Bounds may be inexact, so only ranges that do not overlap at all prove a contradiction.
		if chunk.NoBounds == "" && (t.below(page, chunk) || t.below(chunk, page)) {
			return nil, fmt.Errorf("the bounds of page %d lie outside those of its chunk", i)
		}
		if previous != nil && t.breaksOrder(previous, page, sorted) {
			return nil, fmt.Errorf("page %d breaks the order that it declares", i)
		}
		previous = page
	}
	return pages, nil
}

func hasNonZeroBound(c Claims) bool {
	return len(bytes.TrimLeft(c.Min.V, "\x00")) > 0 || len(bytes.TrimLeft(c.Max.V, "\x00")) > 0
}

// below reports whether all of one range of values lies below all of another.
func (t Trust) below(a, b *Facts) bool { return t.less(a.Max, b.Min) }

func (t Trust) breaksOrder(previous, page *Facts, sorted format.BoundaryOrder) bool {
	switch sorted {
	case format.Ascending:
		return t.below(page, previous)
	case format.Descending:
		return t.below(previous, page)
	}
	return false
}

// BloomFilter reports whether a chunk's bloom filter holds the hash of each value, as a reader would encode it.
func (t Trust) BloomFilter(chunk *format.ColumnChunk) bool {
	switch physical := t.column.Node.Type; {
	case physical == format.Boolean || physical == format.Int96:
		return false
	case physical == format.ByteArray && t.order == Decimal:
		return false // one number has encodings of many lengths
	}
	if t.denseBlooms && hasDictionary(chunk) {
		return false
	}
	return !t.partialBlooms || OnlyDictionaryPages(chunk)
}

func (t Trust) less(a, b []byte) bool { return t.order.Compare(a, b) < 0 }

// factsOf checks the counts, then the bounds, and then nan_count. distrust is a reason to drop the bounds,
// or empty. The error reports bounds that are impossible in themselves; the facts are valid without them.
func (t Trust) factsOf(c Claims, distrust string) (f Facts, err error) {
	f.NoNaNs = t.order != Float
	values := t.countValues(&c, &f)
	if c.NullPage {
		if !f.NoValues {
			return t.nothingKnown("it is flagged as all null, but no trusted count bears that out"), nil
		}
		f.NoBounds = "only nulls"
		return f, nil
	}
	f.NoBounds = t.chooseBounds(&c, &f)
	if distrust != "" {
		f.NoBounds = distrust
	}
	if f.NoBounds == "" {
		if err = t.checkBounds(&f); err != nil {
			f.NoBounds = err.Error()
		}
	}
	if f.NoValues && f.NoBounds == "" { // the counts and the bounds cannot both be right
		return t.nothingKnown("it has bounds, but claims to hold only nulls"), nil
	}
	if t.order == Float {
		t.applyNaNCount(&c, values, &f)
	}
	return f, err
}

// nothingKnown returns the facts that follow from the column's type alone.
func (t Trust) nothingKnown(why string) Facts { return Facts{NoNaNs: t.order != Float, NoBounds: why} }

// countValues sets the facts about levels. It returns the number of values that are not null, if that is known.
func (t Trust) countValues(c *Claims, f *Facts) (values format.Opt[int64]) {
	var unknown format.Opt[int64]
	flat := t.column.MaxRep == 0
	entries := c.Entries
	if flat {
		// A column outside any list has one entry for each row.
		if entries.Set && entries.V != c.Rows {
			return unknown
		}
		entries = format.Some(c.Rows)
	}
	// null_count is used only for flat columns. Inside a list, writers disagree about what it counts.
	if nulls, ok := c.NullCount.Get(); ok && flat && nulls >= 0 && nulls <= c.Rows && !t.miscountsNulls(c) {
		values = format.Some(c.Rows - nulls)
	}
	f.Rep, f.Def = t.histograms(c, entries)
	if f.Def != nil {
		counted := f.Def[t.column.MaxDef]
		if !values.Set || values.V == counted {
			values = format.Some(counted)
		} else {
			// The histogram and null_count disagree, and there is no telling which is right.
			f.Rep, f.Def = nil, nil
			values = unknown
		}
	}
	switch {
	case flat && t.column.MaxDef == 0: // a required column has no nulls, whatever is claimed
		values = format.Some(c.Rows)
	case t.polars && values.V != c.Rows: // Polars counts too many nulls, so only a count of none is safe
		f.Rep, f.Def = nil, nil
		values = unknown
	}
	f.NoValues = values.Set && values.V == 0
	f.NoNulls = flat && values.Set && values.V == c.Rows
	return values
}

// histograms returns the claimed level histograms if they are consistent, and neither if one is not.
func (t Trust) histograms(c *Claims, entries format.Opt[int64]) (rep, def []int64) {
	if len(c.Rep) > 0 {
		sum, ok := sumHistogram(c.Rep, t.column.MaxRep, c.Rows, entries)
		// Each row starts with an entry of repetition level 0.
		if !ok || c.Rep[0] != c.Rows {
			return nil, nil
		}
		rep = c.Rep
		entries = format.Some(sum)
	}
	if len(c.Def) > 0 {
		if _, ok := sumHistogram(c.Def, t.column.MaxDef, c.Rows, entries); !ok {
			return nil, nil
		}
		def = c.Def
	}
	return rep, def
}

// sumHistogram returns a histogram's total. ok reports that it has a count for each level,
// at least one entry for each row, and the expected number of entries if that is known.
func sumHistogram(histogram []int64, maxLevel uint8, rows int64, entries format.Opt[int64]) (sum int64, ok bool) {
	if len(histogram) != int(maxLevel)+1 {
		return 0, false
	}
	for _, count := range histogram {
		if count < 0 || count > math.MaxInt64-sum {
			return 0, false
		}
		sum += count
	}
	return sum, sum >= rows && (!entries.Set || sum == entries.V)
}

// chooseBounds sets f.Min and f.Max to claimed bounds that were computed in the column's order, or says
// why there are none. A file can have two pairs. min_value and max_value follow the order that the
// footer declares, while the deprecated min and max were always compared as signed.
func (t Trust) chooseBounds(c *Claims, f *Facts) (whyNot string) {
	binary := t.column.Node.Type == format.ByteArray || t.column.Node.Type == format.FixedLenByteArray
	signed := !binary && t.order != Unsigned // a signed comparison gives this column's order
	modern := c.Min.Set && c.Max.Set
	deprecated := c.DeprecatedMin.Set && c.DeprecatedMax.Set
	f.Exact = (c.MinExact.V || !c.MinExact.Set) && (c.MaxExact.V || !c.MaxExact.Set)
	switch {
	case !modern && !deprecated:
		return "no bounds"
	case t.order == Unordered:
		return "its type has no order"
	case t.column.IsWideInteger():
		return "Polars writes the bounds of 128-bit integers in another byte order than their values"
	case binary && t.reusedBuffers:
		return "parquet-mr before 1.8 wrote corrupt binary bounds"
	case modern && t.declaresOrder() && (signed || !t.signedOnly):
		f.Min, f.Max = c.Min.V, c.Max.V
	case t.order == Int96:
		return "INT96 bounds need INT96_TIMESTAMP_ORDER"
	case !deprecated:
		return "its column order is absent or unknown"
	case signed || bytes.Equal(c.DeprecatedMin.V, c.DeprecatedMax.V) && !t.anonymous:
		// If the minimum equals the maximum then there is one value, and the order made no difference.
		f.Min, f.Max = c.DeprecatedMin.V, c.DeprecatedMax.V
	default:
		return "its deprecated bounds were compared as signed"
	}
	uneven := t.unevenDecimals && t.column.Node.Type == format.ByteArray
	if t.order == Decimal && (t.unsignedDecimals || uneven || !f.Exact) {
		return "its writer compares or cuts decimals as bytes"
	}
	return ""
}

// declaresOrder reports whether the footer declares a column order that is valid for the column's type.
func (t Trust) declaresOrder() bool {
	if t.order == Int96 {
		return t.declared == format.Int96TimestampOrder
	}
	return t.declared == format.TypeDefinedOrder || t.declared == format.IEEE754TotalOrder && t.order == Float
}

// checkBounds refuses bounds that cannot be true, and widens float bounds to what they stand for.
func (t Trust) checkBounds(f *Facts) error {
	if !WellFormed(t.column, f.Min) || !WellFormed(t.column, f.Max) {
		return errors.New("a bound has the wrong length")
	}
	if t.order == Float {
		total := t.declared == format.IEEE754TotalOrder
		minIsNaN, maxIsNaN := IsNaN(f.Min), IsNaN(f.Max)
		switch {
		case total && minIsNaN && maxIsNaN: // the total order has NaN bounds only if there is no other value
			f.OnlyNaNs = true
		case minIsNaN || maxIsNaN:
			f.NoBounds = "a bound is NaN"
			return nil
		}
		// Under the type-defined order, a bound of zero stands for both zeros.
		if !total && IsZero(f.Min) {
			f.Min = Zero(len(f.Min), true)
		}
		if !total && IsZero(f.Max) {
			f.Max = Zero(len(f.Max), false)
		}
	}
	if t.less(f.Max, f.Min) {
		f.OnlyNaNs = false
		return errors.New("the minimum is above the maximum")
	}
	return nil
}

// applyNaNCount sets the facts about NaNs. If nan_count and the bounds contradict each other, it believes neither.
func (t Trust) applyNaNCount(c *Claims, values format.Opt[int64], f *Facts) {
	nans, counted := c.NaNCount.Get()
	if !counted || nans < 0 || values.Set && nans > values.V {
		return
	}
	none := nans == 0
	all := nans > 0 && values.Set && nans == values.V
	wellFormed := f.Min != nil && WellFormed(t.column, f.Min) && WellFormed(t.column, f.Max)

	// So far, f.OnlyNaNs is what the bounds say.
	boundsShowNaN := wellFormed && (IsNaN(f.Min) || IsNaN(f.Max))
	boundsShowNumber := f.NoBounds == "" && !f.OnlyNaNs
	countShowsNumber := values.Set && !all
	if none && boundsShowNaN || all && boundsShowNumber || f.OnlyNaNs && countShowsNumber {
		f.OnlyNaNs = false
		f.NoBounds = "its bounds and nan_count contradict each other"
		return
	}
	f.NoNaNs = none
	f.SomeNaNs = !none
	f.OnlyNaNs = f.OnlyNaNs || all
}
