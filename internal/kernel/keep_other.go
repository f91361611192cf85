//go:build !amd64 || purego

package kernel

func compressFast(_, _ []byte, _ int, _ []uint64) (done, kept int) { return 0, 0 }
