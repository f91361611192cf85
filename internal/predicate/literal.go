package predicate

import (
	"errors"
	"math/big"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/inlay-go/inlay/internal/expr"
)

var errMismatch = errors.New("the types do not match")

// wanted says, for each class, what its columns can be compared with.
var wanted = map[class]string{
	booleans:   "true or false",
	numbers:    "a number, without quotes",
	floats:     "a number, without quotes",
	dates:      "a date like '2024-01-31'",
	times:      "a time like '13:45:00.5'",
	timestamps: "a timestamp like '2024-01-31 13:45:00' or '2024-01-31T13:45:00.5+01:00'",
	durations:  "a duration like '1h30m' or '250ms', or a number of its units",
	texts:      "text in single quotes, or bytes like x'00ff'",
	uuids:      "a UUID like '123e4567-e89b-12d3-a456-426614174000'",
}

// locate returns the keys that have a literal's value. If there are none, as for 1.5 among
// integers, the span is empty, and lies where the value would.
func (d domain) locate(l expr.Literal) (span, error) {
	switch kind := l.Kind; {
	case d.class == booleans && kind == expr.Bool:
		if l.Text == "true" {
			return d.only("\x01"), nil
		}
		return d.only("\x00"), nil
	case d.class == numbers && kind == expr.Number:
		return d.locateInteger(scaled(l.Text, d.scale)), nil
	case d.class == durations && kind == expr.Number:
		return d.locateInteger(scaled(l.Text, d.scale-d.countScale)), nil
	case d.class == floats && (kind == expr.Number || kind == expr.NaN):
		return d.only(d.keyOfBits(d.floatBits(l))), nil
	case d.class == texts && (kind == expr.String || kind == expr.Bytes),
		d.class == uuids && kind == expr.Bytes && len(l.Text) == 16:
		return d.only(l.Text), nil
	case d.class == uuids && kind == expr.String:
		id, err := parseUUID(l.Text)
		return d.only(id), err
	case d.class >= dates && d.class <= durations:
		return d.locateTemporal(l)
	}
	return span{}, errMismatch
}

// locateInteger places a number that is floor, or if it is not exact lies just above that.
func (d domain) locateInteger(floor *big.Int, exact bool) span {
	if d.signed {
		bias := big.NewInt(1)
		floor.Add(floor, bias.Lsh(bias, uint(8*d.width-1)))
	}
	switch {
	case floor.Sign() < 0:
		return span{d.bottom(), d.bottom()}
	case floor.BitLen() > 8*d.width:
		return span{d.top(), d.top()}
	}
	at := d.only(string(floor.FillBytes(make([]byte, d.width))))
	if !exact {
		at.low = at.high
	}
	return at
}

// beyondEveryInteger is a count of digits that no type reaches. It keeps 1e999999999 cheap.
const beyondEveryInteger = 80

// scaled returns a Number times 10^scale, rounded down.
func scaled(number string, scale int) (floor *big.Int, exact bool) {
	if small, err := strconv.ParseInt(number, 10, 64); scale == 0 && err == nil {
		return big.NewInt(small), true
	}
	number, negative := strings.CutPrefix(number, "-")
	if number == "inf" {
		number, scale = "1", beyondEveryInteger
	}
	digits, point := significand(number)
	whole := int(min(max(point+int64(scale), 0), beyondEveryInteger))
	floor, exact = new(big.Int), len(digits) <= whole
	floor.SetString("0"+(digits + strings.Repeat("0", whole))[:whole], 10)
	if negative {
		if floor.Neg(floor); !exact {
			floor.Sub(floor, big.NewInt(1))
		}
	}
	return floor, exact
}

// significand writes an unsigned, finite Number as 0.digits * 10^point, with no zero at either end of the digits.
func significand(number string) (digits string, point int64) {
	mantissa, exponent, _ := strings.Cut(strings.ToLower(number), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	point, _ = strconv.ParseInt(exponent, 10, 48) // 0 if there is none, and saturated if it is huge
	digits = strings.TrimLeft(whole+fraction, "0")
	return strings.TrimRight(digits, "0"), point + int64(len(digits)-len(fraction))
}

func parseUUID(text string) (string, error) {
	id, err := uuid.Parse(text)
	if err != nil || len(text) != 32 && len(text) != 36 { // the library takes other spellings too
		return "", errMismatch
	}
	return string(id[:]), nil
}
