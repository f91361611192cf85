package format

import "encoding/binary"

// maxNesting is far beyond what Parquet's structs reach, and keeps the stack small.
const maxNesting = 32

// The results of skipping that are not positions.
const (
	skipShort   = -1
	skipInvalid = -2
)

// skipValue returns the position after the value at data[at:].
func skipValue(data []byte, at int, kind byte, depth int) int {
	switch kind {
	case kBool, kFalse, kByte:
		at++
	case kI16, kInt, kI64:
		return skipVarint(data, at)
	case kDouble:
		at += 8
	case kUUID:
		at += 16
	case kBinary:
		length, start := readCount(data, at)
		at = start + length
	case kList, kSet:
		return skipList(data, at, depth)
	case kMap:
		return skipMap(data, at, depth)
	case kStruct:
		return skipStruct(data, at, depth)
	default:
		return skipInvalid
	}
	if at > len(data) {
		return skipShort
	}
	return at
}

func skipVarint(data []byte, at int) int {
	for ; uint(at) < uint(len(data)); at++ {
		if data[at] < 0x80 {
			return at + 1
		}
	}
	return skipShort
}

// readCount reads a length that the remaining bytes must back, and returns the position after it.
func readCount(data []byte, at int) (count, end int) {
	value, n := binary.Uvarint(data[at:])
	if n <= 0 || value > uint64(len(data)-at-n) {
		return 0, skipShort
	}
	return int(value), at + n
}

// skipStruct is the hot loop of opening a wide file, so it handles the common types in place.
func skipStruct(data []byte, at, depth int) int {
	if depth == 0 {
		return skipInvalid
	}
	for uint(at) < uint(len(data)) {
		head := data[at]
		at++
		if head < 0x10 {
			if head == kStop {
				return at
			}
			if at = skipVarint(data, at); at < 0 {
				return at
			}
		}
		switch kind := head & 15; {
		case kind-kI16 <= kI64-kI16:
			at = skipVarint(data, at)
		case kind-kBool <= kFalse-kBool:
		case kind == kStruct:
			at = skipStruct(data, at, depth-1)
		case kind == kList:
			at = skipList(data, at, depth-1)
		case kind == kBinary && at < len(data) && data[at] < 0x80:
			at += 1 + int(data[at])
		default:
			at = skipValue(data, at, kind, depth-1)
		}
	}
	if at == skipInvalid {
		return at
	}
	return skipShort
}

func skipList(data []byte, at, depth int) int {
	if depth == 0 {
		return skipInvalid
	}
	if at >= len(data) {
		return skipShort
	}
	length, kind := int(data[at]>>4), data[at]&15
	if at++; length == 15 {
		length, at = readCount(data, at)
	}
	for ; length > 0 && at >= 0; length-- {
		switch kind {
		case kInt, kI64:
			at = skipVarint(data, at)
		case kStruct:
			at = skipStruct(data, at, depth-1)
		default:
			at = skipValue(data, at, kind, depth-1)
		}
	}
	return at
}

func skipMap(data []byte, at, depth int) int {
	if depth == 0 {
		return skipInvalid
	}
	length, at := readCount(data, at)
	if length == 0 {
		return at
	}
	kinds := data[at]
	for at++; length > 0 && at >= 0; length-- {
		if at = skipValue(data, at, kinds>>4, depth-1); at >= 0 {
			at = skipValue(data, at, kinds&15, depth-1)
		}
	}
	return at
}
