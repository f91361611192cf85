//go:build !amd64 || purego

package kernel

func minMaxVector[T int16 | int32 | int64](_ []T, _, _ T, _ *[2]T) int { return 0 }

func ascendingVector([]uint32) (done int, all uint32) { return 0, 0 }
