//go:build !purego

package kernel

// loadable returns how many of n values a kernel can unpack from so many bytes,
// if it loads reach bytes for each block of values. Only the last block may be partial.
func loadable(n, bytes, width, block, reach int) int {
	stride := block / 8 * width
	switch {
	case n == 0 || bytes < reach:
		return 0
	case (n-1)/block*stride+reach <= bytes:
		return n
	}
	return ((bytes-reach)/stride + 1) * block
}

func unpack8Vector(dst, src []byte, from, width int) (n int) {
	switch {
	case best == tierGo || from+8*width > 64:
	case best == tierAVX512:
		if n = loadable(len(dst), len(src), width, 64, 64); n > 0 {
			unpack8AVX512(&dst[0], n, &src[0], from, width)
		}
	default:
		if n = loadable(len(dst)&^7, len(src), width, 8, 8); n > 0 {
			unpack8BMI2(&dst[0], n, &src[0], from, width)
		}
	}
	return n
}

func unpack32Vector(dst []uint32, src []byte, from, width int) (n int, largest uint32) {
	switch {
	case best == tierGo || width > 32-7:
	case best == tierAVX512:
		if n = loadable(len(dst), len(src), width, 16, 64); n > 0 {
			largest = unpack32AVX512(&dst[0], n, &src[0], from, width)
		}
	default:
		if n = loadable(len(dst)&^7, len(src), width, 8, width+16); n > 0 {
			largest = unpack32AVX2(&dst[0], n, &src[0], from, width)
		}
	}
	return n, largest
}

func unpack64Vector(dst []uint64, src []byte, from, width int) (n int) {
	switch {
	case best == tierGo || width > wordBits:
	case best == tierAVX512:
		if n = loadable(len(dst), len(src), width, 8, 64); n > 0 {
			unpack64AVX512(&dst[0], n, &src[0], from, width)
		}
	default:
		if n = loadable(len(dst)&^7, len(src), width, 8, width+16); n > 0 {
			unpack64AVX2(&dst[0], n, &src[0], from, width)
		}
	}
	return n
}

func unpackRunsVector(dst, src []byte, width int) (values, used int) {
	room, size := min(len(dst), cap(dst)-64), min(len(src), cap(src)-64)
	if best < tierAVX512 || room <= 0 || size <= 0 {
		return 0, 0
	}
	return unpackRunsAVX512(&dst[0], room, &src[0], size, width)
}

func bitRunsVector(dst []uint64, at, n int, src []byte) (end, used int) {
	const reach = 40
	room, size := min(n, 8*(8*cap(dst)-reach)), min(len(src), cap(src)-reach)
	if best == tierGo || room <= at || size <= 0 {
		return at, 0
	}
	return bitRunsAVX2(&dst[0], at, room, &src[0], size)
}
