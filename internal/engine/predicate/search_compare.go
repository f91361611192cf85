package predicate

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/inlay-go/inlay/internal/base/pool"
	"github.com/inlay-go/inlay/internal/engine/expr"
	"github.com/inlay-go/inlay/internal/parquet/variant"
)

// A Variant's values differ in type from row to row, so a comparison is a set of keys for each type.
// One function builds those sets for encoded values and for typed_value columns, which therefore cannot disagree.

// encodedDomains has the domain in which each primitive type is compared once it is taken out of its encoding.
var encodedDomains = [variant.Object]domain{
	variant.Boolean:              {class: booleans, width: 1},
	variant.Int8:                 lengths,
	variant.Int16:                lengths,
	variant.Int32:                lengths,
	variant.Int64:                lengths,
	variant.Decimal4:             wideDecimals,
	variant.Decimal8:             wideDecimals,
	variant.Decimal16:            wideDecimals,
	variant.Float:                {class: floats, width: 4, signed: true},
	variant.Double:               {class: floats, width: 8, signed: true},
	variant.Date:                 {class: dates, width: 8, signed: true},
	variant.Time:                 {class: times, width: 8, signed: true, scale: 6},
	variant.TimestampMicros:      {class: timestamps, width: 8, signed: true, scale: 6},
	variant.LocalTimestampMicros: {class: timestamps, width: 8, signed: true, scale: 6},
	variant.TimestampNanos:       {class: timestamps, width: 8, signed: true, scale: 9},
	variant.LocalTimestampNanos:  {class: timestamps, width: 8, signed: true, scale: 9},
	variant.Binary:               {class: texts, binary: true},
	variant.String:               {class: texts},
	variant.UUID:                 {class: uuids},
}

var wideDecimals = domain{class: numbers, width: 16, signed: true}

// compare runs a comparison on an encoded value that is not null.
func (s *search) compare(m *variant.Metadata, v variant.Value) (bool, error) {
	kind := v.Type()
	if kind == variant.Object || kind == variant.Array {
		return false, nil
	}
	if err := variant.Validate(m, v); err != nil {
		return false, err
	}
	switch kind {
	case variant.Decimal4, variant.Decimal8, variant.Decimal16:
		unscaled, scale := v.Decimal()
		var key [16]byte
		binary.BigEndian.PutUint64(key[:], uint64(unscaled.HighBits())^1<<63)
		binary.BigEndian.PutUint64(key[8:], unscaled.LowBits())
		return s.encodedTest(int(variant.Object)+scale, kind, scale).keys.has(string(key[:])), nil
	}
	t := s.encodedTest(int(kind), kind, 0)
	switch t.class {
	case booleans:
		return t.keys.has(booleanKey(v.Bool())), nil
	case texts, uuids:
		text := pool.String(v.Bytes())
		if t.pattern != nil {
			return t.pattern.matches(text) != t.unlike, nil
		}
		return t.keys.has(text), nil
	case floats:
		if kind == variant.Float {
			return t.hasBits(uint64(math.Float32bits(v.Float32()))), nil
		}
		return t.hasBits(math.Float64bits(v.Float64())), nil
	}
	return t.hasBits(uint64(v.Int())), nil
}

func booleanKey(value bool) string {
	if value {
		return "\x01"
	}
	return "\x00"
}

// hasBits reports whether a value of at most 8 bytes passes.
func (t *test) hasBits(bits uint64) bool {
	var value, key [8]byte
	binary.LittleEndian.PutUint64(value[:], bits)
	return t.keys.has(string(t.appendKey(key[:0], value[:])))
}

// encodedTest returns the test for encoded values of a type, which has a place in s.tests.
func (s *search) encodedTest(place int, kind variant.Type, scale int) *test {
	if t := s.tests[place].Load(); t != nil {
		return t
	}
	d := encodedDomains[kind]
	d.scale += scale
	t := s.testOf(kind, d)
	s.tests[place].Store(t)
	return t
}

// A variantTestKey holds everything that a Variant's test depends on apart from its syntax.
type variantTestKey struct {
	domain            domain
	order             expr.FloatOrder
	isBinary, negated bool
}

// testOf returns the comparison for the values of a type, which are held in a domain.
func (s *search) testOf(kind variant.Type, d domain) *test {
	key := variantTestKey{d, s.order, kind == variant.Binary, s.negated}
	if known, ok := s.source.Memo.Load(key); ok {
		return known.(*test)
	}
	t := s.newTest(kind, d)
	s.source.Memo.Store(key, t)
	return t
}

// newTest builds the test for one type. A literal of another kind makes its comparison unknown,
// so that it helps no value to pass, neither the test nor its negation.
func (s *search) newTest(kind variant.Type, d domain) *test {
	n := s.source
	t := newTest(d, nil)
	switch {
	case n.Op == expr.Between:
		return s.betweenTest(kind, d)
	case n.Op == expr.Bare && d.class == booleans:
		t = newTest(d, d.from(booleanKey(true)))
	case n.Op == expr.IsNaN && d.class == floats:
		t = newTest(d, d.nans())
	case n.Op == expr.IsNaN && d.class == numbers:
	case takesPattern(n.Op) && d.class == texts && suitsText(n.Values[0], kind):
		t, _ = patternTest(d, n.Op, n.Values[0]) // checkLiterals has parsed the pattern
	case n.Op == expr.Bare || n.Op == expr.IsNaN || takesPattern(n.Op):
		return t
	default:
		keys, known := s.keysOf(n, kind, d)
		if !known && s.negated {
			return t
		}
		t = newTest(d, keys)
	}
	if s.negated {
		return t.negated()
	}
	return t
}

// betweenTest takes the two ends apart, since a value that fails one of them is outside whatever the other is.
func (s *search) betweenTest(kind variant.Type, d domain) *test {
	var outside keySet
	inside := d.everything()
	for i, op := range []expr.Op{expr.Ge, expr.Le} {
		keys, known := s.keysOf(&expr.Node{Op: op, Values: s.source.Values[i : i+1]}, kind, d)
		inside = inside.intersect(keys)
		if known {
			outside = outside.union(d.complement(keys))
		}
	}
	if s.negated {
		return newTest(d, outside)
	}
	return newTest(d, inside)
}

// keysOf returns the keys on which a comparison is true. known says that it is false on all the others.
func (s *search) keysOf(n *expr.Node, kind variant.Type, d domain) (keys keySet, known bool) {
	var values []span
	op, known := n.Op, true
	for _, literal := range n.Literals() {
		at, ok := s.locate(literal, kind, d)
		if ok {
			values = append(values, at)
		}
		known = known && ok
	}
	isOrdering := op == expr.Lt || op == expr.Le || op == expr.Gt || op == expr.Ge
	if len(values) == 0 || isOrdering && s.order == expr.IEEE && n.Values[0].Kind == expr.NaN {
		return nil, known
	}
	return comparer{d, s.order}.keys(op, values), known
}

// locate is domain.locate for a Variant. It is false if the literal is of another kind than the values.
func (s *search) locate(l expr.Literal, kind variant.Type, d domain) (at span, ok bool) {
	switch {
	case l.Kind == expr.Key:
		return s.locate(d.typed(l), kind, d)
	case d.class == texts && !suitsText(l, kind):
		return span{}, false
	case d.class == numbers && l.Kind == expr.NaN:
		if negative, _ := l.NaNParts(); negative && s.order == expr.Total {
			return span{d.bottom(), d.bottom()}, true
		}
		return span{d.top(), d.top()}, true
	case d.class == floats && l.Kind == expr.Number && !strings.ContainsAny(l.Text, ".eEi"):
		return d.locateWhole(l), true
	}
	at, err := d.locate(l)
	return at, err == nil
}

// suitsText keeps strings and binary apart, which are two kinds in a Variant.
func suitsText(l expr.Literal, kind variant.Type) bool {
	return (l.Kind == expr.Bytes) == (kind == variant.Binary)
}

// locateWhole places a whole number among floats without rounding it, so that 2^53 + 1 equals no double.
func (d domain) locateWhole(l expr.Literal) span {
	bits := d.floatBits(l)
	nearest := math.Float64frombits(bits)
	if d.width == 4 {
		nearest = float64(math.Float32frombits(uint32(bits)))
	}
	whole, _ := scaled(l.Text, 0)
	at := d.only(d.keyOfBits(bits))
	switch big.NewFloat(nearest).Cmp(new(big.Float).SetInt(whole)) {
	case +1:
		at.high = at.low
	case -1:
		at.low = at.high
	}
	return at
}

// checkLiterals refuses the literals that could be compared with no value at all.
func checkLiterals(n *expr.Node) error {
	if takesPattern(n.Op) {
		_, err := patternTest(domain{class: texts}, n.Op, n.Values[0])
		return err
	}
	for _, l := range n.Values {
		if l.Kind == expr.Invalid {
			return l.At.Errorf("%s", l.Text)
		}
		if l.Kind < expr.Date || l.Kind == expr.Key {
			continue
		}
		reads := func(kind variant.Type) bool {
			_, err := encodedDomains[kind].locate(l)
			return err == nil
		}
		if !slices.ContainsFunc([]variant.Type{variant.TimestampNanos, variant.Time}, reads) {
			return l.At.Errorf("%s is no valid date, time or timestamp", expr.Shorten(l.String(), 50))
		}
	}
	return nil
}
