// Package fill parses values straight into Arrow buffers.
package fill

import (
	"encoding/binary"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inlay-go/inlay/internal/fault"
	"github.com/inlay-go/inlay/internal/format"
	"github.com/inlay-go/inlay/internal/kernel"
	"github.com/inlay-go/inlay/internal/pool"
	"github.com/inlay-go/inlay/internal/schema"
	"github.com/inlay-go/inlay/internal/textin/infer"
	"github.com/inlay-go/inlay/internal/textin/scalar"
)

// Builder collects a field's values. Those of a nested field go to its children, and then End closes them.
type Builder struct {
	Field    *schema.Field
	Children []*Builder
	Len      int

	// In the order in which the common cases use them.
	quick   quick
	data    []byte
	offsets []byte // of 32 bits, where the type has them
	nulls   []uint64
	nulled  int

	leaf   *infer.Leaf
	parse  func(b *Builder, text []byte) bool
	mark   byte // the decimal mark of the value being parsed
	width  int  // of a value in data, if fixed
	table  *Table
	path   []string
	byName map[string]int
	// seen holds the values that could change a plan made from a sample. It is nil if there is no need to look.
	seen *scalar.Profile
}

func (t *Table) newBuilder(f *schema.Field, path []string) *Builder {
	b := &Builder{Field: f, table: t, path: path}
	if f.Kind == schema.Struct {
		b.byName = make(map[string]int, len(f.Children))
	}
	for i, child := range f.Children {
		below := path
		if f.Kind == schema.Struct {
			b.byName[child.Name], below = i, append(path[:len(path):len(path)], child.Name)
		}
		b.Children = append(b.Children, t.newBuilder(child, below))
	}
	if f.Kind == schema.Leaf {
		b.setLeaf(t.plan.Leaf(f))
	}
	if f.Repeats() || arrow.IsBaseBinary(b.id()) {
		b.offsets = make([]byte, 4)
	}
	return b
}

func (b *Builder) id() arrow.Type {
	if b.Field.Kind == schema.Struct {
		return arrow.STRUCT // the root has no type
	}
	return b.Field.Type.ID()
}

// Child returns the index of a struct's field.
func (b *Builder) Child(name []byte) (int, bool) {
	i, ok := b.byName[string(name)]
	return i, ok
}

// Misfit is a value that the schema has no place for.
type Misfit struct{ reason string }

func (m *Misfit) Error() string { return m.reason }

// Name spells the field's path.
func (b *Builder) Name() string { return schema.FormatPath(b.path) }

// Misfit reports something that the field cannot take.
func (b *Builder) Misfit(what string) error {
	return &Misfit{fmt.Sprintf("%s does not fit %s, which is %s", what, b.Name(), b.describe())}
}

// Unknown reports a name that is none of a struct's fields.
func (b *Builder) Unknown(name string) error {
	known := make([]string, len(b.Children))
	for i, child := range b.Children {
		known[i] = child.Field.Name
	}
	return &Misfit{fmt.Sprintf("the schema has no field %.200s%s; --ignore-unknown leaves such fields out",
		schema.FormatPath(append(b.path[:len(b.path):len(b.path)], name)), infer.Suggest(name, known))}
}

func (b *Builder) describe() string {
	switch n := b.Field.Node; {
	case b.Field.Kind != schema.Leaf:
		return [...]string{schema.Struct: "a group", schema.List: "a list", schema.Map: "a map"}[b.Field.Kind]
	case n.Logical.Kind != format.NoLogical:
		return schema.Annotation(n.Logical)
	case n.Type == format.ByteArray:
		return "binary, in base64"
	case n.Type == format.FixedLenByteArray:
		return fmt.Sprintf("%d bytes, in base64", n.Length)
	case n.Type == format.Int96:
		return fmt.Sprintf("INT96, read as %v (Int96Unit)", b.Field.Type)
	default:
		return n.Type.String()
	}
}

// IsBareList reports whether a field is a repeated one with no LIST group around it.
func IsBareList(f *schema.Field) bool { return f.Kind == schema.List && f.Children[0].Node == f.Node }

// Null adds a value that is null or absent. For a bare repeated field, that is an empty list.
func (b *Builder) Null() error {
	if !b.Field.Nullable && !IsBareList(b.Field) {
		return &Misfit{b.Name() + " is required, but has no value"}
	}
	if b.pad(); b.table.padding > maxPadding {
		return fault.Limit("the fields that one record leaves out would take over %d MiB (--type COLUMN=map or =json)", maxPadding>>20)
	}
	return nil
}

// pad fills a slot that holds no value.
func (b *Builder) pad() {
	if b.Field.Nullable {
		b.growNulls(b.Len + 1)
		kernel.SetBit(b.nulls, b.Len)
		b.nulled++
	}
	switch {
	case b.Field.Kind == schema.Struct:
		for _, child := range b.Children {
			child.pad()
		}
	case b.offsets != nil:
		b.offsets = append(b.offsets, b.offsets[len(b.offsets)-4:]...)
	default:
		b.data = append(b.data, make([]byte, b.width)...)
	}
	b.table.padding += max(b.width, 4)
	b.Len++
}

func (b *Builder) growNulls(n int) {
	for len(b.nulls) < kernel.Words(n) {
		b.nulls = append(b.nulls, 0)
	}
}

// EndList closes a list or a map, whose elements have been added to its child.
func (b *Builder) EndList() { b.endAt(b.Children[0].Len) }

func (b *Builder) endAt(offset int) {
	b.offsets = binary.LittleEndian.AppendUint32(b.offsets, uint32(offset))
	b.Len++
}

// EndStruct closes a struct, of whose fields so many have had a value added. The others are absent.
func (b *Builder) EndStruct(added int) error {
	if added < len(b.Children) {
		for _, child := range b.Children {
			if child.Len == b.Len {
				if err := child.Null(); err != nil {
					return err
				}
			}
		}
	}
	b.Len++
	return nil
}

// finish hands the values over, and starts again with room for about as many.
func (b *Builder) finish() arrow.ArrayData {
	children := make([]arrow.ArrayData, len(b.Children))
	for i, child := range b.Children {
		children[i] = child.finish()
		defer children[i].Release()
	}
	buffers := []*memory.Buffer{nil}
	if b.nulled > 0 && b.id() != arrow.NULL {
		buffers[0] = b.validity()
	}
	if b.offsets != nil {
		buffers = append(buffers, handOver(&b.offsets))
		b.offsets = append(b.offsets, 0, 0, 0, 0)
	}
	if b.id() == arrow.BOOL {
		bitmap := kernel.PackFlags(pool.Get((len(b.data)+7)/8), b.data)
		buffers, b.data = append(buffers, pool.Recycled.Wrap(bitmap)), b.data[:0]
	} else if b.Field.Kind == schema.Leaf && b.id() != arrow.NULL {
		buffers = append(buffers, handOver(&b.data))
	}
	defer pool.Release(buffers...)
	data := array.NewData(b.Field.Type, b.Len, buffers, children, b.nulled, 0)
	b.Len, b.nulled, b.nulls = 0, 0, b.nulls[:0]
	return data
}

func (b *Builder) validity() *memory.Buffer {
	b.growNulls(b.Len)
	valid := pool.GetAs[uint64](len(b.nulls))
	for i, word := range b.nulls {
		valid[i] = ^word
	}
	return pool.Recycled.Wrap(pool.Cast[byte](valid))
}

func handOver(buffer *[]byte) *memory.Buffer {
	full := *buffer
	if full == nil {
		full = pool.Get(0)
	}
	*buffer = pool.Get(len(full) + len(full)/8)[:0]
	return pool.Recycled.Wrap(full)
}
