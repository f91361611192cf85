package predicate

import (
	"encoding/binary"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inlay-go/inlay/internal/parquet/schema"
)

// A domain maps the values of a type to keys: strings whose byte order is the order of the values.
// Text is its own key. Any other key is big-endian and of the type's width: an integer has its sign bit
// flipped, and a float is ranked by totalOrder, which puts the NaNs at both ends:
//
//	-NaNs  -inf ... -0 +0 ... +inf  +NaNs
//
// Every comparison, under every float order, is then a set of keys, and so is its negation.
type domain struct {
	class  class
	width  int // the bytes in a key; 0 if keys vary in length
	signed bool
	scale  int // a stored integer counts units of 10^-scale; for times, those are fractions of a second
	// countScale is the scale of the unit in which a plain number is read when it is compared with a duration.
	countScale int
	// binary tells bytes from strings. Both are texts, but the lines of a file of keys spell them differently.
	binary bool
	length int // of fixed-size binary; 0 for any other type
}

// A class says which literals a domain takes.
type class uint8

const (
	booleans class = iota
	numbers        // integers and decimals
	floats
	dates
	times
	timestamps
	durations
	texts
	uuids
)

// lengths is the domain of the lengths of lists.
var lengths = domain{class: numbers, width: 8, signed: true}

// domainOf returns the domain of a field's values, or false if they cannot be compared.
func domainOf(f *schema.Field) (domain, bool) {
	stored := schema.ValueType(f.Type)
	d := domain{signed: true}
	if fixed, ok := stored.(arrow.FixedWidthDataType); ok {
		d.width = fixed.Bytes()
	}
	switch t := stored.(type) {
	case *arrow.BooleanType:
		return domain{class: booleans, width: 1}, true
	case *arrow.FixedSizeBinaryType:
		if t.ByteWidth == 16 && extensionName(f) == "arrow.uuid" {
			return domain{class: uuids}, true
		}
		return domain{class: texts, binary: true, length: t.ByteWidth}, true
	case arrow.BinaryDataType:
		return domain{class: texts, binary: !t.IsUtf8()}, true
	case arrow.DecimalType:
		d.class, d.scale = numbers, int(t.GetScale())
	case *arrow.Date32Type:
		d.class = dates
	case *arrow.Date64Type:
		d.class, d.scale = dates, 3
	// Arrow numbers its units from 0 for seconds to 3 for nanoseconds, in steps of 10^3.
	case *arrow.Time32Type:
		d.class, d.scale = times, 3*int(t.Unit)
	case *arrow.Time64Type:
		d.class, d.scale = times, 3*int(t.Unit)
	case *arrow.TimestampType:
		d.class, d.scale = timestamps, 3*int(t.Unit)
	case *arrow.DurationType:
		d.class, d.scale, d.countScale = durations, 3*int(t.Unit), 3*int(t.Unit)
	case *arrow.Float16Type, *arrow.Float32Type, *arrow.Float64Type:
		d.class = floats
	default:
		d.class, d.signed = numbers, arrow.IsSignedInteger(t.ID())
		return d, arrow.IsInteger(t.ID())
	}
	return d, true
}

func extensionName(f *schema.Field) string {
	if extension, ok := f.Type.(arrow.ExtensionType); ok {
		return extension.ExtensionName()
	}
	name, _ := f.Metadata.GetValue(schema.ExtensionNameKey)
	return name
}

// bottom returns the least key.
func (d domain) bottom() string { return strings.Repeat("\x00", d.width) }

// top returns the cut after the greatest key of a fixed width. It is one byte longer than any key.
func (d domain) top() string { return strings.Repeat("\xff", d.width+1) }

func (d domain) everything() keySet { return d.from(d.bottom()) }

// from returns the keys at and above a cut.
func (d domain) from(cut string) keySet {
	if d.width == 0 {
		return keySet{cut}
	}
	return span{cut, d.top()}.set()
}

func (d domain) below(cut string) keySet { return span{d.bottom(), cut}.set() }

func (d domain) complement(s keySet) keySet { return d.everything().minus(s) }

// only returns the span of one key.
func (d domain) only(key string) span { return span{key, d.after(key)} }

// after returns the cut that directly follows a key.
func (d domain) after(key string) string {
	if d.width == 0 {
		return key + "\x00"
	}
	next := []byte(key)
	for i := len(next) - 1; i >= 0; i-- {
		next[i]++
		if next[i] != 0 {
			return string(next)
		}
	}
	return d.top()
}

// keyOf returns the key of a value as Arrow holds it, which is little-endian.
func (d domain) keyOf(value []byte) string {
	key := make([]byte, 0, 32)
	return string(d.appendKey(key, value))
}

func (d domain) appendKey(key, value []byte) []byte {
	var invert byte
	// A negative float grows in magnitude as it falls, so all its bits are inverted.
	// Any other signed value has only its sign flipped, which puts the negative ones first.
	if d.class == floats && value[d.width-1] >= 0x80 {
		invert = 0xff
	}
	for i := range d.width {
		key = append(key, value[d.width-1-i]^invert)
	}
	if d.signed && invert == 0 {
		key[0] ^= 0x80
	}
	return key
}

// valueOf is the inverse of keyOf.
func (d domain) valueOf(key string) []byte {
	var invert byte
	if d.class == floats && key[0] < 0x80 {
		invert = 0xff
	}
	value := make([]byte, d.width)
	for i := range value {
		value[i] = key[d.width-1-i] ^ invert
	}
	if d.signed && invert == 0 {
		value[d.width-1] ^= 0x80
	}
	return value
}

// wordOf reads a cut of a domain of at most 8 bytes as a number. The top cut wraps around to 0.
func (d domain) wordOf(cut string) (word uint64) {
	if len(cut) > d.width {
		return 0
	}
	for i := range len(cut) {
		word = word<<8 | uint64(cut[i])
	}
	return word
}

// keyOfBits returns the key of a value of at most 8 bytes.
func (d domain) keyOfBits(bits uint64) string {
	return d.keyOf(binary.LittleEndian.AppendUint64(nil, bits))
}

func (d domain) signBit() uint64 { return 1 << (8*d.width - 1) }
