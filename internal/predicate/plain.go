package predicate

import (
	"encoding/hex"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/inlay-go/inlay/internal/expr"
	"github.com/inlay-go/inlay/internal/schema"
	"github.com/inlay-go/inlay/internal/stats"
)

// keyOfPlain returns the key of a well-formed PLAIN value. It is false if the column's Arrow type cannot hold the value.
func (d domain) keyOfPlain(c *schema.Column, plain []byte) (string, bool) {
	if d.width == 0 {
		return string(plain), true
	}
	switch stats.OrderOf(c) {
	case stats.Int96:
		ticks, fits := d.int96Ticks(stats.Integer(plain[8:]), stats.Integer(plain[:8]))
		return d.keyOfBits(uint64(ticks)), fits
	case stats.Decimal:
		plain = slices.Clone(plain)
		slices.Reverse(plain)
	}
	value, fits := resize(plain, d.width, d.signed)
	return d.keyOf(value), fits
}

// plainOf returns a key's value as a column of a fixed width, or of text, stores it.
func (d domain) plainOf(c *schema.Column, key string) []byte {
	if d.width == 0 {
		return []byte(key)
	}
	plain, _ := resize(d.valueOf(key), c.Node.Width(), d.signed)
	if stats.OrderOf(c) == stats.Decimal {
		slices.Reverse(plain)
	}
	return plain
}

// resize extends or cuts a little-endian integer.
func resize(value []byte, width int, signed bool) (resized []byte, fits bool) {
	kept := min(width, len(value))
	var fill byte
	if signed && kept > 0 && value[kept-1] >= 0x80 {
		fill = 0xff
	}
	resized = slices.Clip(value[:kept])
	for len(resized) < width {
		resized = append(resized, fill)
	}
	return resized, !slices.ContainsFunc(value[kept:], func(b byte) bool { return b != fill })
}

// Spell writes a well-formed PLAIN value of a column as the literal that equals it under the total order.
// It is false if the column's Arrow type cannot hold the value.
func Spell(c *schema.Column, plain []byte) (string, bool) {
	d, comparable := domainOf(c.Field)
	if !comparable {
		return "", false
	}
	key, fits := d.keyOfPlain(c, plain)
	return d.literalOf(key).String(), fits
}

func (d domain) literalOf(key string) expr.Literal {
	switch {
	case d.class == booleans:
		return expr.Literal{Kind: expr.Bool, Text: strconv.FormatBool(key != "\x00")}
	case d.class == uuids && len(key) == 16:
		digits := hex.EncodeToString([]byte(key))
		return textLiteral(digits[:8] + "-" + digits[8:12] + "-" + digits[12:16] + "-" + digits[16:20] + "-" + digits[20:])
	case d.width == 0 && utf8.ValidString(key) && !strings.ContainsFunc(key, unicode.IsControl):
		return textLiteral(key)
	case d.width == 0:
		return expr.Literal{Kind: expr.Bytes, Text: key}
	case d.class == floats:
		return d.floatLiteral(key)
	}
	value := new(big.Int).SetBytes([]byte(key))
	if d.signed {
		value.Sub(value, new(big.Int).Lsh(big.NewInt(1), uint(8*d.width-1)))
	}
	unit, _ := scaled("1", d.scale)
	switch d.class {
	case numbers:
		return expr.Literal{Kind: expr.Number, Text: new(big.Rat).SetFrac(value, unit).FloatString(d.scale)}
	case durations:
		return expr.Literal{Kind: expr.Number, Text: value.String()}
	}
	seconds, fraction := new(big.Int).DivMod(value, unit, new(big.Int))
	nanoseconds := fraction.Int64() * (1e9 / unit.Int64())
	switch d.class {
	case dates:
		return textLiteral(time.Unix(seconds.Int64()*secondsPerDay, 0).UTC().Format(time.DateOnly))
	case times:
		if length := time.Duration(seconds.Int64())*time.Second + time.Duration(nanoseconds); length < 0 || length >= 24*time.Hour {
			return expr.Literal{Kind: expr.Duration, Text: length.String()}
		}
		return textLiteral(time.Unix(seconds.Int64(), nanoseconds).UTC().Format("15:04:05.999999999"))
	}
	return textLiteral(time.Unix(seconds.Int64(), nanoseconds).UTC().Format("2006-01-02 15:04:05.999999999"))
}

func textLiteral(text string) expr.Literal { return expr.Literal{Kind: expr.String, Text: text} }

func (d domain) floatLiteral(key string) expr.Literal {
	wide := domain{class: floats, width: 8, signed: true}
	if d != wide {
		key = wide.widen(key, d)
	}
	bits := uint64(stats.Integer(wide.valueOf(key)))
	value := math.Float64frombits(bits)
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return expr.Float(value)
	}
	text := strconv.FormatFloat(value, 'g', -1, max(32, 8*d.width))
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return expr.Literal{Kind: expr.Number, Text: text}
}
