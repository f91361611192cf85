package predicate_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/inlay-go/inlay/filter"
	"github.com/inlay-go/inlay/internal/testkit"
)

func linesOf(text string) filter.Expr { return filter.InLines(filter.Col("x"), "keys.txt", text) }

func TestKeysTakeTheColumnsType(t *testing.T) {
	for _, c := range []struct {
		kind                arrow.DataType
		values, lines, want string
	}{
		{int32s, `[1, 7, -3, null, 2147483647]`, "X\r\n007\r\n \"-3\" \r\n\r\n5000000000\r2147483647.0", "[1 2 4]"},
		{int32s, `[1]`, "", "[]"},
		{textType, `["007", "7", "", " a", "x", "a\"b"]`, "x\n007\n\"\"\n\" a\"\n\"a\"\"b\"\n\n", "[0 2 3 4 5]"},
		{float64s, `[-0.0, 0.1, "NaN", "Inf", 2]`, "0\n1e-1\nNaN\ninf\n", "[0 1 2 3]"},
		{float64s, `["Inf", 1, "-Inf"]`, "-Infinity\nInfinity\n", "[0 2]"},
		{arrow.BinaryTypes.Binary, `["//4=", "AP8=", "", "aXQncw==", "YQ==", "Ly80PQ=="]`, "x\n//4=\nx'00ff'\n\"\"\n'it''s'\n", "[0 1 2 3]"},
		{&arrow.FixedSizeBinaryType{ByteWidth: 3}, `["AAAA", "YWJj", "AAAB"]`, "x\nAAAA\nYWJj\n", "[0 1]"},
		{arrow.FixedWidthTypes.Boolean, `[true, false]`, "TRUE\n", "[0]"},
		{arrow.FixedWidthTypes.Date32, `["2024-01-31", "2024-02-01"]`, "2024-02-01\n", "[1]"},
		{&arrow.Decimal128Type{Precision: 9, Scale: 2}, `["1.50", "1.51"]`, "1.5\n", "[0]"},
	} {
		built := linesOf(c.lines)
		for _, e := range []filter.Expr{built, parse(t, built.String())} {
			if got := fmt.Sprint(matches(t, e, filter.SQL, batchOf(c.kind, c.values))); got != c.want {
				t.Errorf("%v on %v keeps %s, want %s", e, c.kind, got, c.want)
			}
		}
	}
}

func TestABadKeyIsAnErrorWithItsLine(t *testing.T) {
	for _, c := range []struct {
		kind        arrow.DataType
		lines, want string
	}{
		{int32s, "1\r\n\r\nx\r\n", `keys.txt, line 3: bad key "x": want a number (x is of type int32)`},
		{int32s, "id\n1", "line 1"},
		{int32s, "1\n1.5", "line 2: bad key \"1.5\": it has more digits"},
		{int32s, "1.000", "thousands"},
		{int32s, "1.23E+08", "exponent"},
		{textType, "a\nb \n", "line 2: bad key \"b \": take away the spaces"},
		{textType, "a\n\"b\nc\"\n", "line 2"},
		{textType, "x,note\na,b\n", "several columns"},
		{textType, `{"x":"a"}`, "JSON Lines"},
		{arrow.BinaryTypes.Binary, "YQ==\nclosed\n", `line 2: bad key "closed": want base64`},
		{arrow.BinaryTypes.Binary, "x\nd41d8cd98f00b204e9800998ecf8427e\n", "seem to be numbers or hexadecimal"},
		{&arrow.FixedSizeBinaryType{ByteWidth: 16}, "d41d8cd98f00b204e9800998ecf8427e\n", "does not stand for 16 bytes"},
		{arrow.FixedWidthTypes.Date32, "2023-02-29", "no such date"},
	} {
		_, err := filterOf(linesOf(c.lines), filter.SQL).Matcher(batchOf(c.kind, "[]").Schema())
		testkit.ExpectError(t, err, c.want)
	}
}

// The test that is built for one table is kept for the next, which must not get that of another type.
func TestKeysServeStringsAndBinaryInTurn(t *testing.T) {
	keys := linesOf("YQ==\n")
	inStrings := matches(t, keys, filter.SQL, batchOf(textType, `["a", "YQ=="]`))
	inBinary := matches(t, keys, filter.SQL, batchOf(arrow.BinaryTypes.Binary, `["YQ==", "WVE9PQ=="]`))
	if !slices.Equal(inStrings, []int64{1}) || !slices.Equal(inBinary, []int64{0}) {
		t.Errorf("the key finds %v among strings and %v among binary", inStrings, inBinary)
	}
}

func TestKeysAgreeWithTheirLiterals(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for _, p := range slices.DeleteFunc(slices.Clone(otherPools), (*pool).isText) {
		var values []any
		var lines []string
		var want []int64
		for i, value := range p.values {
			values = append(values, value)
			if rng.IntN(3) > 0 {
				lines, want = append(lines, strings.Trim(value.literal, "'")), append(want, int64(i))
			}
		}
		rng.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		batch := testkit.OneColumn("x", array.MakeFromData(leafColumn("x", false, p).build(values)))
		if got := matches(t, linesOf(strings.Join(lines, "\n")), filter.SQL, batch); !slices.Equal(got, want) {
			t.Errorf("%q on %v keeps %v, want %v", lines, p.kind, got, want)
		}
	}
}

// FuzzKeys checks that any lines are refused, or mean what their spelling as a filter does.
func FuzzKeys(f *testing.F) {
	f.Add("x\r\n1\r\n\" 2\"\r\n\r\n1e3\n\"a\"\"\n")
	f.Add("1\n-0\n")
	f.Add("MQ==\nx'00ff'\n''\n")
	batches := []arrow.RecordBatch{batchOf(int32s, `[0, 1, 2]`), batchOf(float64s, `[0, 1, "NaN"]`), batchOf(textType, `["", "1", "a"]`),
		batchOf(arrow.BinaryTypes.Binary, `["", "MQ==", "AP8="]`)}
	f.Fuzz(func(t *testing.T, lines string) {
		built := linesOf(lines)
		for _, batch := range batches {
			if _, err := filterOf(built, filter.SQL).Matcher(batch.Schema()); err != nil {
				continue
			}
			if !slices.Equal(matches(t, built, filter.SQL, batch), matches(t, parse(t, built.String()), filter.SQL, batch)) {
				t.Fatalf("%q differs from %v", lines, built)
			}
		}
	})
}
