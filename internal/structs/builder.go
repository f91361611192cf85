package structs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inlay-go/inlay/internal/kernel"
	"github.com/inlay-go/inlay/internal/pool"
)

// maxOffset is the most bytes or elements that one array holds. Tests lower it.
var maxOffset = math.MaxInt32

var errOverflow = errors.New("one row holds over 2^31-1 bytes or elements in this column")

// builder is an Arrow array in the making. Its buffers are pooled, and serve one batch after another.
type builder struct {
	field    arrow.Field
	length   int
	width    int    // the bytes of each entry in values
	valid    []byte // a byte for each value of a nullable field
	values   []byte // booleans take a byte each; strings and lists have the offsets of their ends
	data     []byte // of strings
	children []builder
	spare    *spares
}

// spares is the lists of pointers that the builders of one batch are not using.
type spares struct{ free []*[block]unsafe.Pointer }

func (s *spares) get(n int) []unsafe.Pointer {
	if len(s.free) == 0 {
		return new([block]unsafe.Pointer)[:n]
	}
	last := s.free[len(s.free)-1]
	s.free = s.free[:len(s.free)-1]
	return last[:n]
}

// put forgets the pointers, which would keep the caller's rows alive.
func (s *spares) put(used []unsafe.Pointer) {
	clear(used)
	s.free = append(s.free, (*[block]unsafe.Pointer)(used[:block]))
}

func newBuilder(field arrow.Field, spare *spares) builder {
	b := builder{field: field, width: widthOf(field.Type), spare: spare}
	if field.Type.ID() == arrow.BOOL {
		b.width = 1
	} else if b.hasOffsets() {
		b.width, b.values = 4, append(pool.Get(4)[:0], 0, 0, 0, 0)
	}
	for _, child := range childrenOf(field.Type) {
		b.children = append(b.children, newBuilder(child, spare))
	}
	return b
}

func (b *builder) hasOffsets() bool {
	id := b.field.Type.ID()
	return id == arrow.STRING || id == arrow.BINARY || id == arrow.LIST || id == arrow.MAP
}

func extend(buffer *[]byte, n int) []byte {
	used := len(*buffer)
	*buffer = pool.Grow(*buffer, n)[:used+n]
	return (*buffer)[used:]
}

// add appends an entry for each pointer, a null for nil. It returns the first one's position, and their
// part of values to fill in. A required field takes nil for a value that a null around it hides.
func (b *builder) add(from []unsafe.Pointer) (start int, values []byte) {
	if b.field.Nullable {
		valid := extend(&b.valid, len(from))[:len(from)]
		for i, p := range from {
			var present byte
			if p != nil {
				present = 1
			}
			valid[i] = present
		}
	}
	start, b.length = b.length, b.length+len(from)
	return start, extend(&b.values, len(from)*b.width)
}

// addNulls appends up to a block of nulls.
func (b *builder) addNulls(n int) {
	none := b.spare.get(n)
	defer b.spare.put(none)
	start, values := b.add(none)
	if b.hasOffsets() {
		for i := range n {
			binary.LittleEndian.PutUint32(values[4*i:], uint32(b.offset(start)))
		}
		return
	}
	clear(values)
	for i := range b.children {
		for range b.childrenEach() {
			b.children[i].addNulls(n)
		}
	}
}

// childrenEach returns the entries in each child for one of a struct or a fixed-size list.
func (b *builder) childrenEach() int {
	if list, ok := b.field.Type.(*arrow.FixedSizeListType); ok {
		return int(list.Len())
	}
	return 1
}

// offset returns where the value at a position starts among the bytes or the elements.
func (b *builder) offset(i int) int {
	if b.hasOffsets() {
		return int(pool.Cast[int32](b.values)[i])
	}
	return i * b.childrenEach()
}

// blame moves a failure from an element to its list.
func (b *builder) blame(f *failure) *failure {
	if f != nil && b.hasOffsets() {
		f.at, _ = slices.BinarySearch(pool.Cast[int32](b.values)[1:], int32(f.at+1))
	} else if f != nil {
		f.at /= b.childrenEach()
	}
	return f
}

// truncate keeps the first n entries, which must be complete.
func (b *builder) truncate(n int) {
	inner, entries := b.offset(n), n
	if b.hasOffsets() {
		entries++
	}
	b.length, b.values = n, b.values[:entries*b.width]
	b.valid, b.data = b.valid[:min(n, len(b.valid))], b.data[:min(inner, len(b.data))]
	for i := range b.children {
		b.children[i].truncate(inner)
	}
}

func (b *builder) size() int {
	size := len(b.valid) + len(b.values) + len(b.data)
	for i := range b.children {
		size += b.children[i].size()
	}
	return size
}

// finish returns the array, which shares the builder's memory. Only truncate(0) or release may follow.
func (b *builder) finish() arrow.ArrayData {
	buffers, nulls := []*memory.Buffer{nil}, bytes.Count(b.valid, []byte{0})
	if nulls > 0 {
		buffers[0] = memory.NewBufferBytes(kernel.PackFlags(b.valid, b.valid))
	}
	switch id := b.field.Type.ID(); {
	case id == arrow.NULL:
		buffers[0], nulls = nil, b.length
	case id == arrow.BOOL:
		buffers = append(buffers, memory.NewBufferBytes(kernel.PackFlags(b.values, b.values)))
	case id == arrow.STRING || id == arrow.BINARY:
		buffers = append(buffers, memory.NewBufferBytes(b.values), memory.NewBufferBytes(b.data))
	case b.width > 0:
		buffers = append(buffers, memory.NewBufferBytes(b.values))
	}
	children := make([]arrow.ArrayData, len(b.children))
	for i := range children {
		children[i] = b.children[i].finish()
	}
	return array.NewData(b.field.Type, b.length, buffers, children, nulls, 0)
}

func (b *builder) release() {
	for _, buffer := range [][]byte{b.valid, b.values, b.data} {
		pool.Put(buffer)
	}
	for i := range b.children {
		b.children[i].release()
	}
	*b = builder{}
}
