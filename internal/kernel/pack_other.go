//go:build !amd64 || purego

package kernel

func packFast[T byte | uint32 | uint64]([]byte, []T, int) int { return 0 }

func addBitsFast(_, _ []byte, _ []uint64) int { return 0 }

func prefixLengthsFast(_, _ []byte, _ []uint32) int { return 0 }
