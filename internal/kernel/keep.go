package kernel

import (
	"math/bits"

	"github.com/inlay-go/inlay/internal/pool"
)

// Compress copies those of n values, of width bytes each, whose bit of mask is set, and returns
// their number. Bytes of dst beyond them may be overwritten. dst may be src.
func Compress(dst, src []byte, width int, mask []uint64, n int) int {
	src, mask = src[:n*width], mask[:Words(n)]
	done, kept := compressFast(dst, src, width, mask)
	dst, src, mask, n = dst[kept*width:], src[done*width:], mask[done/64:], n-done
	switch width {
	case 1:
		return kept + compressGo(dst, src, mask)
	case 2:
		return kept + compressGo(pool.Cast[[2]byte](dst), pool.Cast[[2]byte](src), mask)
	case 4:
		return kept + compressGo(pool.Cast[[4]byte](dst), pool.Cast[[4]byte](src), mask)
	case 8:
		return kept + compressGo(pool.Cast[[8]byte](dst), pool.Cast[[8]byte](src), mask)
	case 16:
		return kept + compressGo(pool.Cast[[16]byte](dst), pool.Cast[[16]byte](src), mask)
	}
	for from := NextBit(mask, 0, n, true); from < n; {
		to := NextBit(mask, from, n, false)
		dst = dst[copy(dst[:(to-from)*width], src[from*width:]):]
		kept, from = kept+to-from, NextBit(mask, to, n, true)
	}
	return kept
}

func compressGo[T any](dst, src []T, mask []uint64) (kept int) {
	for i, word := range mask {
		values := src[64*i:]
		if word &= lowBits(min(64, len(values))); word == ^uint64(0) {
			kept += copy(dst[kept:][:64], values)
			continue
		}
		for ; word != 0; word &= word - 1 {
			dst[kept] = values[bits.TrailingZeros64(word)]
			kept++
		}
	}
	return kept
}

// DepositBits spreads the bits of src, in order, over the set bits among the first n of mask.
// Where mask is clear, so is dst.
func DepositBits(dst, src, mask []uint64, n int) {
	source, from := pool.Cast[byte](src), 0
	for i := range dst[:Words(n)] {
		places := mask[i] & lowBits(min(64, n-64*i))
		dst[i] = deposit(wordAt(source, from), places)
		from += bits.OnesCount64(places)
	}
}

// deposit opens a gap in word for each clear bit of places, or fills each set one, whichever are fewer.
func deposit(word, places uint64) (spread uint64) {
	if bits.OnesCount64(places) < 32 {
		for ; places != 0; places, word = places&(places-1), word>>1 {
			spread |= places & -places & -(word & 1)
		}
		return spread
	}
	for gaps := ^places; gaps != 0; gaps &= gaps - 1 {
		word += word & (gaps | -gaps)
	}
	return word
}
