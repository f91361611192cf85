package reshape

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/inlay-go/inlay/internal/pool"
)

func isLarge(id arrow.Type) bool {
	return id == arrow.LARGE_STRING || id == arrow.LARGE_BINARY || id == arrow.LARGE_LIST || id == arrow.LARGE_LIST_VIEW
}

func widthOf(kind arrow.DataType) int { return kind.(arrow.FixedWidthDataType).Bytes() }

// span returns where a row's elements or bytes lie.
func span(data arrow.ArrayData, row int) (start, length int) {
	row += data.Offset()
	kind := storageOf(data.DataType())
	if fixed, ok := kind.(*arrow.FixedSizeListType); ok {
		return row * int(fixed.Len()), int(fixed.Len())
	}
	id, width := kind.ID(), 4
	if isLarge(id) {
		width = 8
	}
	starts := bufferOf(data, 1)
	if start = int(signedAt(starts, width, row)); id == arrow.LIST_VIEW || id == arrow.LARGE_LIST_VIEW {
		return start, int(signedAt(bufferOf(data, 2), width, row))
	}
	return start, int(signedAt(starts, width, row+1)) - start
}

var booleanBytes = []byte{0, 1}

// Bytes returns the bytes of a value that is neither null nor nested. They are equal when values are identical.
func Bytes(data arrow.ArrayData, row int) []byte {
	switch kind := storageOf(data.DataType()).(type) {
	case *arrow.BooleanType:
		if bitutil.BitIsSet(bufferOf(data, 1), data.Offset()+row) {
			return booleanBytes[1:]
		}
		return booleanBytes[:1]
	case *arrow.DictionaryType:
		return Bytes(data.Dictionary(), indexAt(data, row))
	case *arrow.StringViewType, *arrow.BinaryViewType:
		view := &arrow.ViewHeaderTraits.CastFromBytes(bufferOf(data, 1))[data.Offset()+row]
		if view.IsInline() {
			return view.InlineBytes()
		}
		return bufferOf(data, 2+int(view.BufferIndex()))[view.BufferOffset():][:view.Len()]
	case *arrow.StringType, *arrow.BinaryType, *arrow.LargeStringType, *arrow.LargeBinaryType:
		start, length := span(data, row)
		return bufferOf(data, 2)[start : start+length]
	default:
		width := widthOf(kind)
		return bufferOf(data, 1)[(data.Offset()+row)*width:][:width]
	}
}

func indexAt(data arrow.ArrayData, row int) int {
	return int(integerAt(data, storageOf(data.DataType()).(*arrow.DictionaryType).IndexType, row))
}

// integerAt returns a value that is stored as an integer of up to 64 bits. A uint64 keeps its bits.
func integerAt(data arrow.ArrayData, kind arrow.DataType, row int) int64 {
	width := widthOf(kind)
	value := signedAt(bufferOf(data, 1), width, data.Offset()+row)
	if arrow.IsUnsignedInteger(kind.ID()) && width < 8 {
		value &= 1<<(8*width) - 1
	}
	return value
}

func signedAt(buffer []byte, width, i int) int64 {
	switch width {
	case 1:
		return int64(int8(buffer[i]))
	case 2:
		return int64(pool.Cast[int16](buffer)[i])
	case 4:
		return int64(pool.Cast[int32](buffer)[i])
	}
	return pool.Cast[int64](buffer)[i]
}

// narrow stores integers that fit in width bytes each.
func narrow(values []int64, width int) []byte {
	switch width {
	case 1:
		return convert[int8](values)
	case 2:
		return convert[int16](values)
	case 4:
		return convert[int32](values)
	}
	return pool.Cast[byte](values)
}

func convert[To int8 | int16 | int32 | float32 | float64, From int64 | float64](values []From) []byte {
	out := make([]To, len(values), len(values)+pool.Slack)
	for i, value := range values {
		out[i] = To(value)
	}
	return pool.Cast[byte](out)
}
