package kernel

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

// maskOfAnyDensity returns n random bits, and junk after them.
func maskOfAnyDensity(g guard, rng *rand.Rand, n int) []uint64 {
	mask, share := guarded[uint64](g, rng, Words(n)), []float64{0, 0.1, 0.5, 0.98, 1}[rng.IntN(5)]
	for i := range n {
		FillBits(mask, i, 1, rng.Float64() < share)
	}
	return mask
}

func TestCompressKeepsChosenValues(t *testing.T) {
	in, out, bits := newGuard(t), newGuard(t), newGuard(t)
	eachTier(t, func(t *testing.T, rng *rand.Rand) {
		for _, width := range []int{1, 2, 3, 4, 8, 16} {
			for n := range 330 {
				src, mask, want := guarded[byte](in, rng, n*width), maskOfAnyDensity(bits, rng, n), []byte{}
				for i := range n {
					if Bit(mask, i) {
						want = append(want, src[i*width:][:width]...)
					}
				}
				for _, dst := range [][]byte{guarded[byte](out, rng, len(want)+rng.IntN(2)*rng.IntN(600)), src} {
					if kept := Compress(dst, src, width, mask, n); !bytes.Equal(dst[:kept*width], want) {
						t.Fatalf("%d values of %d bytes under %x: got %x, want %x", n, width, mask, dst[:kept*width], want)
					}
				}
			}
		}
	})
}

func TestDepositBits(t *testing.T) {
	in, out, bits, rng := newGuard(t), newGuard(t), newGuard(t), rand.New(rand.NewPCG(1, 2))
	for n := range 600 {
		mask := maskOfAnyDensity(bits, rng, n)
		src, dst := guarded[uint64](in, rng, Words(CountBits(mask, 0, n))), guarded[uint64](out, rng, Words(n))
		DepositBits(dst, src, mask, n)
		for i := range n {
			if Bit(dst, i) != (Bit(mask, i) && Bit(src, CountBits(mask, 0, i))) {
				t.Fatalf("bit %d of %x over %x is wrong in %x", i, src, mask, dst)
			}
		}
	}
}
