package stats

import (
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"github.com/inlay-go/inlay/internal/parquet/format"
	"github.com/inlay-go/inlay/internal/parquet/schema"
)

const (
	java   = "parquet-mr version 1.16.0 (build 402c381)"
	polars = "Polars (python) version 1.44.0 (build 1)"

	parquetGo   = "github.com/parquet-go/parquet-go version "
	arrowGo     = "parquet-go version 18.9.0"
	xitongsys   = "parquet-go version latest"
	fastparquet = "fastparquet-python version 2025.12.0 (build 0)"

	one, two, nan   = "0000803f", "00000040", "0000c07f"
	zero, minusZero = "00000000", "00000080"
	instant         = "000000000000000001000000"
)

// trustIn judges the one column of a message.
func trustIn(t *testing.T, field, createdBy string, order format.ColumnOrder) Trust {
	message, err := schema.Parse("message m { " + strings.Replace(field+";", "};", "}", 1) + " }")
	if err != nil {
		t.Fatal(err)
	}
	footer := &format.FileMetaData{CreatedBy: createdBy}
	if order != format.NoOrder {
		footer.ColumnOrders = []format.ColumnOrder{order}
	}
	return WriterOf(footer).Trust(schema.New(message, schema.Options{}).Columns[0], 1)
}

func unhex(digits string) format.Opt[[]byte] {
	value, _ := hex.DecodeString(digits)
	return format.Some(value)
}

func bounds(least, greatest string) Claims {
	return Claims{Statistics: format.Statistics{Min: unhex(least), Max: unhex(greatest)}, Rows: 10}
}

func deprecated(least, greatest string) Claims {
	return Claims{Statistics: format.Statistics{DeprecatedMin: unhex(least), DeprecatedMax: unhex(greatest)}, Rows: 10}
}

func flagged() Claims { return Claims{NullPage: true, Rows: 10} }

func (c Claims) nulls(n int64) Claims { c.NullCount = format.Some(n); return c }

func (c Claims) nans(n int64) Claims { c.NaNCount = format.Some(n); return c }

func (c Claims) levels(def ...int64) Claims { c.Def = def; return c }

func (c Claims) inDictionary() Claims { c.Dictionary = true; return c }

func (c Claims) inexact() Claims { c.MaxExact = format.Some(false); return c }

func summary(f Facts, float bool) string {
	var words []string
	if f.NoBounds == "" {
		words = append(words, fmt.Sprintf("%x..%x", f.Min, f.Max))
	}
	for i, holds := range []bool{f.NoValues, f.NoNulls, f.NoNaNs && float, f.OnlyNaNs, f.Def != nil} {
		if holds {
			words = append(words, []string{"no-values", "no-nulls", "no-nans", "only-nans", "levels"}[i])
		}
	}
	return strings.Join(words, " ")
}

func TestWhatIsBelieved(t *testing.T) {
	const (
		float, integer, unsigned = "optional float x", "optional int32 x", "optional int32 x (INTEGER(32,false))"
		text, list               = "optional binary x (STRING)", "repeated int32 x"
		decimal, int96           = "optional fixed_len_byte_array(2) x (DECIMAL(4,0))", "optional int96 x"
		half, timestamp          = "optional fixed_len_byte_array(2) x (FLOAT16)", "required int64 x (TIMESTAMP(NANOS,false))"
		nested                   = "optional group s { required int32 x; }"

		none, typed, total = format.NoOrder, format.TypeDefinedOrder, format.IEEE754TotalOrder
	)
	for name, c := range map[string]struct {
		field, by string
		order     format.ColumnOrder
		claims    Claims
		want      string
	}{
		"bounds leave NaN out":          {float, java, typed, bounds(one, two), one + ".." + two},
		"nan_count rules NaN out":       {float, java, typed, bounds(one, two).nans(0), one + ".." + two + " no-nans"},
		"a NaN bound says nothing":      {float, java, typed, bounds(nan, nan), ""},
		"a zero stands for both":        {float, java, typed, bounds(zero, minusZero), minusZero + ".." + zero},
		"total order keeps zeros apart": {float, java, total, bounds(zero, zero), zero + ".." + zero},
		"total order, NaN bounds":       {float, java, total, bounds(nan, nan), nan + ".." + nan + " only-nans"},
		"total order, one NaN bound":    {float, java, total, bounds(one, nan), ""},
		"NaN bounds, nan_count 0":       {float, java, total, bounds(nan, nan).nans(0), ""},
		"counts say all NaN":            {float, java, typed, Claims{Rows: 10}.nulls(4).nans(6), "only-nans"},
		"all NaN, yet bounds":           {float, java, typed, bounds(one, two).nulls(4).nans(6), ""},
		"total order on integers":       {integer, java, total, bounds(one, two), ""},
		"no order":                      {integer, java, none, bounds(one, two), ""},
		"unknown order":                 {integer, java, 9, bounds(one, two), ""},

		"null page, by its count":     {integer, java, typed, flagged().nulls(10), "no-values"},
		"null page with values":       {float, java, typed, flagged().nulls(0).nans(0), ""},
		"null page without a count":   {integer, java, typed, flagged().nulls(-1), ""},
		"null page, required":         {"required int32 x", java, typed, flagged().nulls(10), ""},
		"null page, repeated":         {list, java, typed, flagged().nulls(10), ""},
		"null page, by its histogram": {list, java, typed, flagged().levels(10, 0), "no-values levels"},
		"all null, yet bounds":        {integer, java, typed, bounds(one, two).nulls(10), ""},

		"Polars' float chunk":     {float, polars, typed, bounds(one, two), ""},
		"Polars' integer chunk":   {integer, "Polars", typed, bounds(one, two).nulls(0), one + ".." + two + " no-nulls"},
		"Polars' unsigned chunk":  {unsigned, polars, typed, bounds(one, two), ""},
		"Polars' null count":      {integer, "Polars", typed, flagged().nulls(10), ""},
		"null count, repeated":    {list, java, typed, Claims{Rows: 10}.nulls(0), ""},
		"histogram too short":     {list, java, typed, Claims{Rows: 10}.levels(10), ""},
		"histogram too small":     {list, java, typed, Claims{Rows: 10}.levels(0, 0), ""},
		"histogram against count": {integer, java, typed, Claims{Rows: 10}.levels(0, 10).nulls(3), ""},

		"floats of parquet-go":      {float, parquetGo + "0.28.0(build )", typed, bounds(one, two), one + ".." + two},
		"floats of old parquet-go":  {float, parquetGo + "0.27.0(build )", typed, bounds(one, two), ""},
		"parquet-go's dictionaries": {float, parquetGo + "0.32.1(build )", typed, bounds(one, two).inDictionary(), ""},
		"floats of xitongsys":       {float, xitongsys, typed, bounds(one, two), ""},
		"nulls of xitongsys":        {integer, xitongsys, typed, bounds(one, two).nulls(0), one + ".." + two},

		"arrow-go's floats":                {float, arrowGo, typed, bounds(one, two).inDictionary().nulls(0), one + ".." + two + " no-nulls"},
		"arrow-go's halves":                {half, arrowGo, typed, bounds("003c", "0040"), ""},
		"arrow-go's text":                  {text, arrowGo, typed, bounds("61", "62"), "61..62"},
		"old arrow-go's text":              {text, "parquet-go version 18.8.0", typed, bounds("61", "62"), ""},
		"arrow-go, in a struct":            {nested, arrowGo, typed, Claims{Rows: 10}.nulls(0), "no-nulls"},
		"arrow-go, dictionary in a struct": {nested, arrowGo, typed, Claims{Rows: 10}.nulls(0).inDictionary(), ""},

		"fastparquet's integers":   {integer, fastparquet, none, deprecated(one, two), one + ".." + two},
		"fastparquet's categories": {integer, fastparquet, none, deprecated(one, two).inDictionary(), ""},
		"fastparquet's NaT":        {timestamp, fastparquet, none, deprecated(one+zero, two+one), "no-nulls"},

		"deprecated, signed":         {integer, "", none, deprecated(one, two), one + ".." + two},
		"deprecated, unsigned":       {unsigned, java, typed, deprecated(one, two), ""},
		"deprecated text":            {text, java, none, deprecated("61", "62"), ""},
		"deprecated text, one value": {text, "parquet-mr version 1.8.1", none, deprecated("61", "61"), "61..61"},
		"corrupt binary bounds":      {text, "parquet-mr version 1.6.0", none, deprecated("61", "61"), ""},
		"parquet-mr, no version":     {text, "parquet-mr", typed, bounds("61", "62"), ""},
		"early parquet-cpp":          {unsigned, "parquet-cpp version 1.2.0", typed, bounds(one, two), ""},

		"decimals":               {decimal, java, typed, bounds("ff00", "0001"), "ff00..0001"},
		"decimals, inverted":     {decimal, java, typed, bounds("0001", "ff00"), ""},
		"decimals of Polars":     {decimal, "Polars", typed, bounds("0001", "0002"), ""},
		"decimals of parquet-go": {decimal, "github.com/parquet-go/parquet-go version 0.32.1(build )", typed, bounds("0001", "0002"), ""},
		"decimals of Arrow 3":    {decimal, "parquet-cpp version 1.5.1-SNAPSHOT", typed, bounds("0001", "0002"), ""},
		"decimals, cut":          {decimal, java, typed, bounds("00", "01"), ""},
		"truncated text":         {text, java, typed, bounds("61", "62").inexact(), "61..62"},

		"INT96":              {int96, java, typed, bounds(instant, instant), ""},
		"INT96, deprecated":  {int96, java, format.Int96TimestampOrder, deprecated(instant, instant), ""},
		"INT96 in its order": {int96, java, format.Int96TimestampOrder, bounds(instant, instant), instant + ".." + instant},
		"interval":           {"optional fixed_len_byte_array(12) x (INTERVAL)", java, typed, bounds(instant, instant), ""},
		"wrong length":       {integer, java, typed, bounds("01", "02"), ""},
	} {
		if got := summary(trustIn(t, c.field, c.by, c.order).Chunk(c.claims), c.field == float); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestPolarsFloatPagesKeepTheirBounds(t *testing.T) {
	trust := trustIn(t, "optional float x", "Polars", format.TypeDefinedOrder)
	chunk := trust.Chunk(bounds(two, two))
	pages, err := trust.Pages([]Claims{bounds(one, one), flagged().nulls(0)}, format.Unordered, &chunk)
	if err != nil || pages[0].NoBounds != "" || summary(pages[1], true) != "" {
		t.Errorf("got %+v, %v", pages, err)
	}
}

func TestOldArrowGoHasNoIndexOrBloomFilterForADictionary(t *testing.T) {
	for _, version := range []string{"18.7.0", "18.8.0"} {
		for _, encoding := range []format.Encoding{format.Plain, format.RLEDictionary} {
			trust := trustIn(t, "optional int32 x", "parquet-go version "+version, format.TypeDefinedOrder)
			stored := &format.ColumnChunk{Encodings: []format.Encoding{encoding}}
			index := &format.ColumnIndex{NullPages: []bool{false}, Mins: [][]byte{unhex(one).V}, Maxes: [][]byte{unhex(two).V}}
			claims, err := PageClaims(trust.column, stored, index, make([]format.PageLocation, 1), 10)
			if err != nil {
				t.Fatal(err)
			}
			chunk := trust.Chunk(bounds(one, two))
			_, err = trust.Pages(claims, format.Unordered, &chunk)
			want := version == "18.8.0" || encoding == format.Plain
			if (err == nil) != want || trust.BloomFilter(stored) != want {
				t.Errorf("%s, %v: the index gives %v, and the bloom filter %v", version, encoding, err, trust.BloomFilter(stored))
			}
		}
	}
}

func TestARepairedFileIsTrusted(t *testing.T) {
	footer := &format.FileMetaData{CreatedBy: "Polars"}
	if MarkRepaired(footer, "inlay"); WriterOf(footer).polars {
		t.Error("the first writer's faults still count")
	}
}

func TestOnlyDictionaryPages(t *testing.T) {
	pages := func(encodings ...format.Encoding) format.ColumnChunk {
		counts := []format.PageEncodingStats{{PageType: format.DictionaryPage, Encoding: format.Plain, Count: 1}}
		for _, encoding := range encodings {
			counts = append(counts, format.PageEncodingStats{PageType: format.DataPageV2, Encoding: encoding, Count: 2})
		}
		return format.ColumnChunk{Type: format.Int32, EncodingStats: counts}
	}
	listed := func(encodings ...format.Encoding) format.ColumnChunk {
		return format.ColumnChunk{Type: format.Int32, Encodings: encodings}
	}
	for want, chunks := range map[bool][]format.ColumnChunk{
		true:  {pages(format.RLEDictionary), listed(format.PlainDictionary, format.RLE, format.BitPacked)},
		false: {pages(format.RLEDictionary, format.Plain), pages(), listed(format.RLEDictionary, format.Plain), listed(format.RLE)},
	} {
		for _, chunk := range chunks {
			if OnlyDictionaryPages(&chunk) != want {
				t.Errorf("%v %v: want %t", chunk.EncodingStats, chunk.Encodings, want)
			}
		}
	}
}
