package kernel

import (
	"math/bits"

	"github.com/inlay-go/inlay/internal/pool"
)

// pair is a value of 16 bytes.
type pair struct{ low, high uint64 }

// Gather sets each value of dst to the entry of table that its index names. Values have width bytes.
// The caller has checked the indices; one that is out of range gives a panic or the last entry.
func Gather(dst, table []byte, width int, indices []uint32) {
	dst = dst[:len(indices)*width]
	done := gatherVector(dst, table, width, indices)
	switch dst, indices = dst[done*width:], indices[done:]; width {
	case 1:
		gatherGo[byte](dst, table, indices)
	case 2:
		gatherGo[uint16](dst, table, indices)
	case 4:
		gatherGo[uint32](dst, table, indices)
	case 8:
		gatherGo[uint64](dst, table, indices)
	case 16:
		gatherGo[pair](dst, table, indices)
	default:
		for i, index := range indices {
			copy(dst[i*width:], table[int(index)*width:][:width])
		}
	}
}

func gatherGo[T any](dstBytes, tableBytes []byte, indices []uint32) {
	dst, table := pool.Cast[T](dstBytes)[:len(indices)], pool.Cast[T](tableBytes)
	for i, index := range indices {
		dst[i] = table[index]
	}
}

// Expand fills n values of dst: the next value of src where the bit is set, and zeros elsewhere.
func Expand(dst, src []byte, width int, mask []uint64, n int) {
	dst, mask = dst[:n*width], mask[:Words(n)]
	words, used := expandVector(dst, src[:cap(src)], width, mask[:n>>6])
	dst, src, mask, n = dst[words*64*width:], src[used*width:], mask[words:], n-words*64
	switch width {
	case 1:
		expandGo[byte](dst, src, mask, n)
	case 4:
		expandGo[uint32](dst, src, mask, n)
	case 8:
		expandGo[uint64](dst, src, mask, n)
	case 16:
		expandGo[pair](dst, src, mask, n)
	default:
		clear(dst)
		for from := NextBit(mask, 0, n, true); from < n; {
			to := NextBit(mask, from, n, false)
			src = src[copy(dst[from*width:], src[:(to-from)*width]):]
			from = NextBit(mask, to, n, true)
		}
	}
}

func expandGo[T any](dstBytes, srcBytes []byte, mask []uint64, n int) {
	dst, src, used := pool.Cast[T](dstBytes), pool.Cast[T](srcBytes), 0
	for w, word := range mask {
		block := dst[w*64 : min(n, w*64+64)]
		clear(block)
		for word &= lowBits(len(block)); word != 0; word &= word - 1 {
			block[bits.TrailingZeros64(word)] = src[used]
			used++
		}
	}
}
