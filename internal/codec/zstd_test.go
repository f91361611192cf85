package codec

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/inlay-go/inlay/internal/pool"
	"github.com/inlay-go/inlay/internal/testkit"
)

// pageLike returns about n bytes in stretches of noise, runs, integers and repeats from near and far.
func pageLike(rng *rand.Rand, n int) []byte {
	data, longest := []byte{}, 1<<rng.IntN(18)
	for kinds := 1 + rng.IntN(31); len(data) < n; {
		kind, length := rng.IntN(5), 1+rng.IntN(min(longest, n))
		switch {
		case kinds>>kind&1 == 0:
		case kind == 0:
			data = append(data, sample(rng, length, 1+rng.IntN(256))...)
		case kind == 1:
			data = append(data, bytes.Repeat(sample(rng, 1+rng.IntN(40), 256), 1+length/20)...)
		case kind == 2 || len(data) == 0:
			for i, spread := 0, 1+rng.IntN(1000); i < length; i += 8 {
				data = binary.LittleEndian.AppendUint64(data, uint64(len(data)/8+rng.IntN(spread)))
			}
		default:
			from := data[rng.IntN(len(data)):]
			data = append(data, from[:min(length, len(from))]...)
		}
	}
	return data
}

func zstdFrameOf(rng *rand.Rand, data []byte) []byte {
	encoder := testkit.Must(zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.EncoderLevel(1+rng.IntN(3))), zstd.WithEncoderConcurrency(1),
		zstd.WithEncoderCRC(rng.IntN(4) == 0), zstd.WithSingleSegment(rng.IntN(2) == 0), zstd.WithZeroFrames(true), zstd.WithLowerEncoderMem(true)))
	return encoder.EncodeAll(data, nil)
}

var zstdOracle = testkit.Must(zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestZstdWindow)))

// agreeOnZstd holds a frame that was accepted against the library, which has the last word on the others.
func agreeOnZstd(t *testing.T, frame []byte, size int) {
	dst := pool.Get(size)
	defer pool.Put(dst)
	if decodeZstdFrame(dst, frame) {
		if want, err := zstdOracle.DecodeAll(frame, nil); err != nil || !bytes.Equal(dst, want) {
			t.Fatalf("a frame is accepted where the library says %v, or the bytes differ", err)
		}
	}
}

func TestZstdFrames(t *testing.T) {
	for seed := range uint64(100) {
		rng := rand.New(rand.NewPCG(seed, 3))
		data := pageLike(rng, rng.IntN(1<<rng.IntN(20)))
		frame := zstdFrameOf(rng, data)
		// Decompress would hide a refusal, by asking the library.
		if dst := pool.Get(len(data)); !decodeZstdFrame(dst, frame) || !bytes.Equal(dst, data) {
			t.Fatalf("seed %d: %d bytes are refused or wrong", seed, len(data))
		}
		if decodeZstdFrame(pool.Get(len(data)), frame[:rng.IntN(len(frame))]) || decodeZstdFrame(pool.Get(len(data)+1), frame) {
			t.Fatalf("seed %d: a cut frame or a wrong size is accepted", seed)
		}
		for range 10 {
			damaged := bytes.Clone(frame)
			damaged[rng.IntN(len(frame))] ^= 1 << rng.IntN(8)
			agreeOnZstd(t, damaged, len(data))
		}
	}
}

func FuzzZstdFrame(f *testing.F) {
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 4))
		data := pageLike(rng, rng.IntN(4000))
		f.Add(zstdFrameOf(rng, data), uint16(len(data)))
	}
	f.Fuzz(func(t *testing.T, frame []byte, size uint16) { agreeOnZstd(t, frame, int(size)) })
}
