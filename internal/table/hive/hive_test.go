package hive

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
)

func FuzzFolder(f *testing.F) {
	for _, value := range []string{"", "..", "../../x", `a\b`, "a=b", "*:", "100%", "%41", "\x00\n", "Zürich", "\xff", nullText, "NULL"} {
		f.Add("key", value)
		f.Add("_"+value, "value")
	}
	f.Fuzz(func(t *testing.T, key, value string) {
		ParseFolder(value)
		if key == "" {
			return
		}
		pair := Pair{Key: key, Value: value}
		folder := pair.Folder()
		back, ok := ParseFolder(folder)
		// A key keeps its colons and stars where the system allows them, since some readers do not decode keys.
		_, spelledValue, _ := strings.Cut(folder, "=")
		hasReserved := strings.ContainsAny(folder, "/\\?\x00") || strings.ContainsAny(spelledValue, ":*")
		if !ok || back != pair || !filepath.IsLocal(folder) || hasReserved || strings.ContainsAny(folder[:1], "_.") {
			t.Errorf("%+v is %q, which reads as %+v", pair, folder, back)
		}
	})
}

func TestParseFolder(t *testing.T) {
	for name, want := range map[string]Pair{
		"a=b%20c+d":     {Key: "a", Value: "b c+d"},
		"a%3D=x=y":      {Key: "a=", Value: "x=y"},
		"a=100%":        {Key: "a", Value: "100%"},
		"a=%zz%4":       {Key: "a", Value: "%zz%4"},
		"a=" + nullText: {Key: "a", Null: true},
		"plain":         {},
		"=b":            {},
	} {
		if got, ok := ParseFolder(name); got != want || ok != (want.Key != "") {
			t.Errorf("%s: %+v, %v", name, got, ok)
		}
	}
}

func TestInferredTypesGiveTheTextBack(t *testing.T) {
	for values, want := range map[string]string{
		"1|-20|0":                   "int64",
		"10115|01001":               "utf8",
		"+1":                        "utf8",
		"-0":                        "utf8",
		"99999999999999999999":      "utf8",
		"100000000000000000000":     "utf8",
		"1.5|2.0|-0.0|NaN|Infinity": "float64",
		"1.1|1.10":                  "utf8",
		"NaN":                       "utf8",
		"true|false":                "bool",
		"2024-02-29|0001-01-01":     "date32",
		"2023-02-29":                "utf8",
		"2024-01-01 10:00:00.25":    "timestamp[us]",
		"2024-01-01 10:00:00Z":      "timestamp[us, tz=UTC]",
		"1|2024-01-01":              "utf8",
		"1|":                        "utf8",
		"(null)":                    "utf8",
		"\xff":                      "binary",
	} {
		pairs := []Pair{{Key: "k", Null: true}}
		for value := range strings.SplitSeq(values, "|") {
			pairs = append(pairs, Pair{Key: "k", Value: value})
		}
		kind := Infer(pairs)
		if kind.String() != want {
			t.Errorf("%q is %s, not %s", values, kind, want)
		}
		for _, pair := range pairs {
			if parsed, err := Parse(pair, kind); err != nil || PairAt("k", parsed, 0) != pair {
				t.Errorf("%+v came back as %v (%v)", pair, parsed, err)
			}
		}
	}
}

func TestTimestampsOfOtherWritersAreInferred(t *testing.T) {
	for ends, want := range map[string]string{
		".000|.250":                   "timestamp[us]",
		".000000|.250000":             "timestamp[us]",
		".000000000|.250000000":       "timestamp[us]",
		".000000Z|.250000Z":           "timestamp[us, tz=UTC]",
		".000000+00:00|.250000+00:00": "timestamp[us, tz=UTC]",
		"+00|.25+00":                  "timestamp[us, tz=UTC]",
		".25|.250":                    "utf8", // two folders would become one value
		".000000001":                  "utf8",
		"Z|":                          "utf8",
		"+01:00":                      "utf8",
	} {
		var pairs []Pair
		for end := range strings.SplitSeq(ends, "|") {
			pairs = append(pairs, Pair{Key: "k", Value: "2024-01-01 10:00:00" + end})
		}
		kind := Infer(pairs)
		if kind.String() != want {
			t.Errorf("%q is %s, not %s", ends, kind, want)
		} else if want != "utf8" {
			parsed, err := Parse(pairs[1], kind)
			if err != nil || strings.TrimSuffix(PairAt("k", parsed, 0).Value, "Z") != "2024-01-01 10:00:00.25" {
				t.Errorf("%+v came back as %v (%v)", pairs[1], parsed, err)
			}
		}
	}
}

func TestAValueMustFitAGivenType(t *testing.T) {
	for value, kind := range map[string]arrow.DataType{
		"300":                            arrow.PrimitiveTypes.Int8,
		"(null)":                         arrow.PrimitiveTypes.Int8,
		"1.234":                          &arrow.Decimal128Type{Precision: 5, Scale: 2},
		"2024-01-01 10:00:00.5":          &arrow.TimestampType{Unit: arrow.Second},
		"\xff":                           arrow.BinaryTypes.String,
		"1,234":                          &arrow.Decimal128Type{Precision: 9, Scale: 2},
		"20240101":                       arrow.FixedWidthTypes.Date32,
		"2024-01-01 10:00:00.0000000001": arrow.FixedWidthTypes.Timestamp_ns,
	} {
		if _, err := Parse(Pair{Key: "k", Value: value}, kind); err == nil {
			t.Errorf("%q passed for %s", value, kind)
		}
	}
}

func TestValuesComeBackUnderTheirType(t *testing.T) {
	for value, kind := range map[string]arrow.DataType{
		"10000-01-01":                        arrow.FixedWidthTypes.Date32,
		"-0001-12-31 23:59:59.5Z":            arrow.FixedWidthTypes.Timestamp_ms,
		"-0.000001":                          &arrow.Decimal32Type{Precision: 9, Scale: 6},
		"1234567890123456.70":                &arrow.Decimal64Type{Precision: 18, Scale: 2},
		"1200":                               &arrow.Decimal128Type{Precision: 3, Scale: -2},
		"-" + strings.Repeat("9", 37) + ".9": &arrow.Decimal128Type{Precision: 38, Scale: 1},
		"0." + strings.Repeat("7", 76):       &arrow.Decimal256Type{Precision: 76, Scale: 76},
	} {
		pair := Pair{Key: "k", Value: value}
		if parsed, err := Parse(pair, kind); err != nil || PairAt("k", parsed, 0) != pair {
			t.Errorf("%s came back as %v (%v)", value, parsed, err)
		}
	}
}

func TestKeysAreEscapedOnlyWhereTheyMustBe(t *testing.T) {
	for key, want := range map[string]string{
		"order date": "order date", "a+b (c) #é": "a+b (c) #é", "100%": "100%", "a.b_c": "a.b_c",
		"a/b": "a%2Fb", "a=b": "a%3Db", "a?\n": "a%3F%0A", "%41": "%2541", "%4=": "%4%3D", "_k": "%5Fk", "..": "%2E.", "\xff": "%FF",
	} {
		pair := Pair{Key: key, Value: "1"}
		if back, _ := ParseFolder(pair.Folder()); pair.Folder() != want+"=1" || back != pair {
			t.Errorf("%q is spelled %q, and read as %q", key, pair.Folder(), back.Key)
		}
	}
}
