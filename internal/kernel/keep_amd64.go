//go:build !purego

package kernel

var compressKernels = [...][9]func(dst, src *byte, mask *uint64, words int) int{
	tierAVX2:   {4: compress32AVX2, 8: compress64AVX2},
	tierAVX512: {1: compress8AVX512, 4: compress32AVX512, 8: compress64AVX512},
}

// compressFast returns the number of values that it went through, a multiple of 64, and of those that it kept.
func compressFast(dst, src []byte, width int, mask []uint64) (done, kept int) {
	if width > 8 || compressKernels[best][width] == nil {
		return 0, 0
	}
	// A word stores no more than its 64 values, so each round takes the words that are sure to fit.
	for {
		words := min(len(src)/width-done, len(dst)/width-kept) / 64
		if words == 0 {
			return done, kept
		}
		kept += compressKernels[best][width](&dst[kept*width], &src[done*width], &mask[done/64], words) / width
		done += 64 * words
	}
}
