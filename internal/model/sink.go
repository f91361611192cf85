package model

import (
	"math/big"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inlay-go/inlay/internal/fault"
)

const (
	// A batch is full at either of these.
	batchRows  = 8192
	batchBytes = 16 << 20
	// maxBytes keeps a batch clear of the 32-bit offsets' overflow.
	maxBytes = 1<<31 - 1
)

// Builder gathers rows into batches.
type Builder[X any] struct {
	Root *Sink[X] // takes each row, as a Struct

	record *array.RecordBuilder
	rows   int
	bytes  int64
	limit  int64
}

// NewBuilder returns a builder of batches whose schema has root's Fields.
func NewBuilder[X any](root *Node[X], schema *arrow.Schema) *Builder[X] {
	b := &Builder[X]{record: array.NewRecordBuilder(memory.DefaultAllocator, schema), limit: maxBytes}
	b.Root = &Sink[X]{Node: root, owner: b}
	b.Root.adopt(b.record.Field)
	return b
}

// Allow bounds what one row may take in memory, for input whose nulls and names could expand without end.
func (b *Builder[X]) Allow(bytes int64) { b.limit = min(batchBytes+bytes, maxBytes) }

// Rows returns the number of rows since the last Batch.
func (b *Builder[X]) Rows() int { return b.rows }

// Full reports whether the rows make a batch of a good size.
func (b *Builder[X]) Full() bool { return b.rows >= batchRows || b.bytes >= batchBytes }

// Batch returns the rows and starts afresh. After a row has failed, the builder is of no use.
func (b *Builder[X]) Batch() arrow.RecordBatch {
	b.rows, b.bytes = 0, 0
	return b.record.NewRecordBatch()
}

// Sink appends a Node's values. Each method suits one kind or type of node.
type Sink[X any] struct {
	*Node[X]
	path
	Children []*Sink[X]

	owner       *Builder[X]
	builder     array.Builder // nil at the root
	placeholder array.Builder
	width       int64 // about the bytes that a null takes
}

func (s *Sink[X]) adopt(builder func(int) array.Builder) {
	if s.Kind == Struct && len(s.Node.Children) == 0 {
		s.placeholder = builder(0)
	}
	for i, node := range s.Node.Children {
		child := &Sink[X]{Node: node, path: s.path, owner: s.owner, builder: builder(i), width: 8}
		if s.Kind != List {
			child.path = s.to(node.Name)
		}
		switch b := child.builder.(type) {
		case *array.StructBuilder:
			child.adopt(b.FieldBuilder)
		case *array.ListBuilder:
			child.adopt(func(int) array.Builder { return b.ValueBuilder() })
		case *array.MapBuilder:
			child.adopt(func(i int) array.Builder { return []array.Builder{b.KeyBuilder(), b.ItemBuilder()}[i] })
		case *array.FixedSizeBinaryBuilder:
			child.width = int64(node.Type.(*arrow.FixedSizeBinaryType).ByteWidth)
		}
		if s.Children = append(s.Children, child); s.Kind == Struct {
			s.width += child.width
		}
	}
}

func (s *Sink[X]) grow(bytes int64) error {
	if s.owner.bytes += bytes; s.owner.bytes > s.owner.limit {
		return fault.InColumn(fault.Limit("the values take over %d MiB in one batch", s.owner.limit>>20), s.String())
	}
	return nil
}

// Null appends a null, if the node may hold one.
func (s *Sink[X]) Null() error {
	if !s.Nullable {
		return s.Errorf("a value is required")
	}
	if err := s.grow(s.width); err != nil {
		return err
	}
	s.builder.AppendNull()
	return nil
}

// Begin starts a Struct, List or Map, whose contents then go to the Children. It fails at a Cut.
func (s *Sink[X]) Begin() error {
	switch b := s.builder.(type) {
	case nil:
		s.owner.rows++
	case interface{ Append(valid bool) }:
		b.Append(true)
	default:
		return s.TooDeep()
	}
	if s.placeholder != nil {
		s.placeholder.AppendNull()
	}
	return s.grow(4)
}

// Bool appends a boolean.
func (s *Sink[X]) Bool(v bool) error {
	s.builder.(*array.BooleanBuilder).Append(v)
	return s.grow(1)
}

// Int appends an integer, date, time or duration that fits the node's type. A uint64 is passed by its bits.
func (s *Sink[X]) Int(v int64) error {
	switch b := s.builder.(type) {
	case *array.Int8Builder:
		b.Append(int8(v))
	case *array.Int16Builder:
		b.Append(int16(v))
	case *array.Int32Builder:
		b.Append(int32(v))
	case *array.Int64Builder:
		b.Append(v)
	case *array.Uint32Builder:
		b.Append(uint32(v))
	case *array.Uint64Builder:
		b.Append(uint64(v))
	case *array.Date32Builder:
		b.Append(arrow.Date32(v))
	case *array.Time32Builder:
		b.Append(arrow.Time32(v))
	case *array.Time64Builder:
		b.Append(arrow.Time64(v))
	case *array.TimestampBuilder:
		b.Append(arrow.Timestamp(v))
	default:
		b.(*array.DurationBuilder).Append(arrow.Duration(v))
	}
	return s.grow(8)
}

// Float32 appends a float.
func (s *Sink[X]) Float32(v float32) error {
	s.builder.(*array.Float32Builder).Append(v)
	return s.grow(4)
}

// Float64 appends a double.
func (s *Sink[X]) Float64(v float64) error {
	s.builder.(*array.Float64Builder).Append(v)
	return s.grow(8)
}

// Text appends a string.
func (s *Sink[X]) Text(v string) error {
	if !utf8.ValidString(v) {
		return s.Errorf("the string is not valid UTF-8")
	}
	if err := s.grow(4 + int64(len(v))); err != nil {
		return err
	}
	s.builder.(*array.StringBuilder).Append(v)
	return nil
}

// Bytes appends binary data, of the node's length if it has one, or a string.
func (s *Sink[X]) Bytes(v []byte) error {
	if err := s.grow(4 + int64(len(v))); err != nil {
		return err
	}
	if b, isText := s.builder.(*array.StringBuilder); !isText {
		s.builder.(interface{ Append([]byte) }).Append(v)
	} else if utf8.Valid(v) {
		b.BinaryBuilder.Append(v)
	} else {
		return s.Errorf("the string is not valid UTF-8")
	}
	return nil
}

// Decimal appends a decimal, given without its point.
func (s *Sink[X]) Decimal(unscaled *big.Int) error {
	if kind := s.Type.(arrow.DecimalType); !fitsDigits(unscaled, kind.GetPrecision()) {
		return s.Errorf("the value has over %d digits", kind.GetPrecision())
	}
	if b, narrow := s.builder.(*array.Decimal128Builder); narrow {
		b.Append(decimal128.FromBigInt(unscaled))
	} else {
		s.builder.(*array.Decimal256Builder).Append(decimal256.FromBigInt(unscaled))
	}
	return s.grow(32)
}

// Columns returns the number of columns at and below s.
func (s *Sink[X]) Columns() int {
	count := 1
	for _, child := range s.Children {
		count += child.Columns()
	}
	return count
}
