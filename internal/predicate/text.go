package predicate

import (
	"encoding/binary"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inlay-go/inlay/internal/kernel"
	"github.com/inlay-go/inlay/internal/pool"
)

// A view is Arrow's: the length and first four bytes of a text, then its next eight or where all of it lies.
type view struct{ head, tail uint64 }

const (
	prefixSize = 4
	inlineSize = 12
)

func (t *test) newTextSieve() sieve {
	passes := t.newMembership()
	if t.pattern != nil {
		matches := t.pattern.matcher()
		if passes = matches; t.unlike {
			passes = func(text string) bool { return !matches(text) }
		}
	}
	byViews := t.newViewSieve()
	return func(s *scratch, keep []uint64, v vector) {
		if _, isView := layoutType(v.data.DataType()).(arrow.BinaryViewDataType); isView && byViews != nil {
			if byViews(s, keep, v); t.pattern == nil {
				return
			}
		}
		text := textOf(v)
		keepEach(keep, func(slot int) bool { return passes(text(slot)) })
	}
}

// textOf returns a reader of the slots that are not null.
func textOf(v vector) func(slot int) string {
	switch t := layoutType(v.data.DataType()).(type) {
	case *arrow.FixedSizeBinaryType:
		values := v.fixed(t.ByteWidth)
		return func(slot int) string { return pool.String(values[slot*t.ByteWidth:][:t.ByteWidth]) }
	case *arrow.StringType, *arrow.BinaryType:
		return offsetText(slots[int32](v, 1), v.buffer(2))
	case *arrow.LargeStringType, *arrow.LargeBinaryType:
		return offsetText(slots[int64](v, 1), v.buffer(2))
	}
	views, buffers := slots[view](v, 1), v.data.Buffers()[2:]
	inline := pool.Cast[byte](views)
	return func(slot int) string {
		length, where := uint32(views[slot].head), views[slot].tail
		if length <= inlineSize {
			return pool.String(inline[16*slot+4:][:length])
		}
		return pool.String(buffers[uint32(where)].Bytes()[where>>32:][:length])
	}
}

func offsetText[T int32 | int64](offsets []T, data []byte) func(slot int) string {
	return func(slot int) string { return pool.String(data[offsets[slot]:offsets[slot+1]]) }
}

// newViewSieve returns a sieve for the test's keys that seldom follows a view to its text, or nil if it has none.
func (t *test) newViewSieve() sieve {
	if len(t.keys) > 2*maxPasses || len(t.keys) == 1 && t.keys[0] == "" {
		return nil
	}
	for wanted, listed := range map[bool]keySet{true: t.keys, false: t.complement(t.keys)} {
		if values, finite := t.enumerate(listed, maxPasses); finite {
			return func(s *scratch, keep []uint64, v vector) { sieveEqualViews(s, keep, v, values, wanted) }
		}
	}
	return t.sieveOrderedViews
}

func sieveEqualViews(s *scratch, keep []uint64, v vector, values []string, wanted bool) {
	views, text := slots[view](v, 1)[:v.n], textOf(v)
	others, equal := s.copyOf(keep), s.words(len(keep))
	for _, value := range values {
		want, mask := viewOf(value)
		for w := range equal {
			var word uint64
			for i, got := range views[64*w : min(64*w+64, len(views))] {
				word |= kernel.OneIf((got.head^want.head)&mask.head|(got.tail^want.tail)&mask.tail == 0) << (i & 63)
			}
			equal[w] = word & others[w]
		}
		if len(value) > inlineSize {
			keepEach(equal, func(slot int) bool { return text(slot) == value })
		}
		keepWhere(others, equal, false)
	}
	keepWhere(keep, others, !wanted)
	s.release(equal)
	s.release(others)
}

// viewOf returns a text's view, and the bits of it that every view of that text shares.
func viewOf(text string) (want, mask view) {
	held := len(text)
	if held > inlineSize {
		held = prefixSize
	}
	var bytes [2][16]byte
	binary.LittleEndian.PutUint32(bytes[0][:], uint32(len(text)))
	copy(bytes[0][4:], text[:held])
	for i := range 4 + held {
		bytes[1][i] = 0xff
	}
	word := func(which, at int) uint64 { return binary.LittleEndian.Uint64(bytes[which][at:]) }
	return view{word(0, 0), word(0, 8)}, view{word(1, 0), word(1, 8)}
}

// prefix returns a text's first bytes as a number that sorts as they do.
func (v view) prefix() uint32 {
	held := min(uint32(v.head), prefixSize)
	return bits.ReverseBytes32(uint32(v.head >> 32 & (1<<(8*held&63) - 1)))
}

// sieveOrderedViews compares with each cut by prefix, and reads the text only where the prefixes are equal.
func (t *test) sieveOrderedViews(s *scratch, keep []uint64, v vector) {
	room := s.words((v.n + 1) / 2)
	prefixes, text := pool.Cast[uint32](room)[:v.n], textOf(v)
	for i, view := range slots[view](v, 1)[:v.n] {
		prefixes[i] = view.prefix()
	}
	inside, above, tied := s.words(len(keep)), s.words(len(keep)), s.words(len(keep))
	clear(inside)
	for _, cut := range t.keys {
		want, _ := viewOf(cut)
		low := uint64(want.prefix())
		kernel.InArc(above, pool.Cast[byte](prefixes), 4, kernel.Arc{Low: low, Span: 1<<32 - 1 - low})
		if len(cut) > prefixSize || len(cut) > 0 && cut[len(cut)-1] == 0 {
			kernel.InArc(tied, pool.Cast[byte](prefixes), 4, kernel.Arc{Low: low})
			keepWhere(tied, keep, true)
			keepEach(tied, func(slot int) bool { return text(slot) < cut })
			keepWhere(above, tied, false)
		}
		for w, word := range above {
			inside[w] ^= word
		}
	}
	keepWhere(keep, inside, true)
	for _, words := range [][]uint64{tied, above, inside, room} {
		s.release(words)
	}
}
