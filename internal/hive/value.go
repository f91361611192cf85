package hive

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inlay-go/inlay/internal/schema"
)

const timestampLayout = "2006-01-02 15:04:05.999999999"

// fractions are the ways to print a part of a second: pyarrow and Polars pad it to the column's unit.
var fractions = []string{".999999999", ".000", ".000000", ".000000000"}

// Infer returns the first type in which every value is written just as one writer would print it, so that
// none loses a leading zero or a digit. Nulls say nothing.
func Infer(pairs []Pair) arrow.DataType {
	all := func(test func(string) bool) bool {
		return !slices.ContainsFunc(pairs, func(p Pair) bool { return !p.Null && !test(p.Value) })
	}
	allTimestamps := func(zone string) bool {
		return slices.ContainsFunc(fractions, func(fraction string) bool { return all(isTime(time.DateTime+fraction, zone)) })
	}
	switch {
	case all(isSpecialFloat): // true too when there are only nulls
		return arrow.BinaryTypes.String
	case all(isInteger):
		return arrow.PrimitiveTypes.Int64
	case all(isFloat) && slices.ContainsFunc(pairs, func(p Pair) bool { return strings.Contains(p.Value, ".") }):
		return arrow.PrimitiveTypes.Float64
	case all(func(text string) bool { return text == "true" || text == "false" }):
		return arrow.FixedWidthTypes.Boolean
	case all(isTime(time.DateOnly, "")):
		return arrow.FixedWidthTypes.Date32
	case allTimestamps(""):
		return &arrow.TimestampType{Unit: arrow.Microsecond}
	case allTimestamps("Z") || allTimestamps("+00:00") || allTimestamps("+00"):
		return &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}
	case all(utf8.ValidString):
		return arrow.BinaryTypes.String
	}
	return arrow.BinaryTypes.Binary
}

func isInteger(text string) bool {
	n, err := strconv.ParseInt(text, 10, 64)
	return err == nil && strconv.FormatInt(n, 10) == text
}

func isSpecialFloat(text string) bool {
	return text == "NaN" || text == "Infinity" || text == "-Infinity"
}

func isFloat(text string) bool {
	x, err := strconv.ParseFloat(text, 64)
	return err == nil && (formatFloat(x, 64) == text || formatFloat(x, 64) == text+".0")
}

func isTime(layout, zone string) func(string) bool {
	return func(text string) bool {
		text, zoned := strings.CutSuffix(text, zone)
		t, err := time.Parse(layout, text)
		return zoned && err == nil && t.Nanosecond()%1000 == 0 && t.Format(layout) == text
	}
}

// formatFloat always writes a point, lest the value be taken for an integer.
func formatFloat(x float64, bits int) string {
	text := strconv.FormatFloat(x, 'f', -1, bits)
	switch {
	case math.IsInf(x, 0):
		return strings.TrimPrefix(text, "+") + "inity"
	case x == math.Trunc(x):
		return text + ".0"
	}
	return text
}

// Supports reports whether values of a type can be folder names.
func Supports(kind arrow.DataType) bool {
	switch id := kind.ID(); id {
	case arrow.DICTIONARY:
		return Supports(schema.ValueType(kind))
	case arrow.BOOL, arrow.FLOAT32, arrow.FLOAT64, arrow.DATE32, arrow.TIMESTAMP, arrow.NULL:
		return true
	default:
		_, bytes := kind.(arrow.BinaryDataType)
		return bytes || arrow.IsInteger(id) || arrow.IsDecimal(id)
	}
}

// PairAt spells one row of a column whose type is supported, and is not a dictionary.
func PairAt(key string, column arrow.Array, row int) Pair {
	if column.IsNull(row) || column.DataType().ID() == arrow.NULL {
		return Pair{Key: key, Null: true}
	}
	var text string
	switch column := column.(type) {
	case interface{ Value(int) []byte }:
		text = string(column.Value(row))
	case *array.Float32:
		text = formatFloat(float64(column.Value(row)), 32)
	case *array.Float64:
		text = formatFloat(column.Value(row), 64)
	case *array.Timestamp:
		kind := column.DataType().(*arrow.TimestampType)
		if text = column.Value(row).ToTime(kind.Unit).Format(timestampLayout); kind.TimeZone != "" {
			text += "Z"
		}
	case *array.Decimal128:
		text = column.Value(row).ToString(column.DataType().(arrow.DecimalType).GetScale())
	case *array.Decimal256:
		text = column.Value(row).ToString(column.DataType().(arrow.DecimalType).GetScale())
	default:
		text = strings.Clone(column.ValueStr(row))
	}
	return Pair{Key: key, Value: text}
}

// Parse returns a pair's value as an array of one element. The type must hold it exactly.
func Parse(p Pair, kind arrow.DataType) (arrow.Array, error) {
	if !Supports(kind) {
		return nil, fmt.Errorf("partition %s: a folder's name cannot hold a value of type %s", p.Key, kind)
	}
	builder := array.NewBuilder(memory.DefaultAllocator, schema.ValueType(kind))
	if p.Null {
		builder.AppendNull()
	} else if !appendText(builder, p.Value) {
		return nil, fmt.Errorf("partition %s: %q is not a value of type %s", p.Key, p.Value, kind)
	}
	return builder.NewArray(), nil
}

// appendText guards Arrow's own parsers, which round decimals and take "(null)" for null.
func appendText(builder array.Builder, text string) bool {
	switch b := builder.(type) {
	case interface{ AppendString(string) }:
		b.AppendString(text)
		return !builder.Type().(arrow.BinaryDataType).IsUtf8() || utf8.ValidString(text)
	case *array.TimestampBuilder:
		value, ok := parseTimestamp(text, b.Type().(*arrow.TimestampType).Unit)
		b.Append(value)
		return ok
	case *array.NullBuilder:
		return false
	}
	if decimal, ok := builder.Type().(arrow.DecimalType); ok {
		_, fraction, _ := strings.Cut(text, ".")
		_, err := decimal256.FromString(text, decimal.GetPrecision(), decimal.GetScale())
		if err != nil || strings.ContainsAny(text, "eE") || len(strings.TrimRight(fraction, "0")) > int(decimal.GetScale()) {
			return false
		}
	}
	return text != array.NullValueStr && builder.AppendValueFromString(text) == nil
}

func parseTimestamp(text string, unit arrow.TimeUnit) (arrow.Timestamp, bool) {
	for _, layout := range []string{timestampLayout, timestampLayout + "Z07:00", timestampLayout + "Z07", time.DateOnly} {
		if t, err := time.Parse(layout, strings.Replace(text, "T", " ", 1)); err == nil {
			value, err := arrow.TimestampFromTime(t, unit)
			return value, err == nil && value.ToTime(unit).Equal(t)
		}
	}
	return 0, false
}
