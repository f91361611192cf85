//go:build !amd64 || purego

package kernel

func minMaxFast[T int16 | int32 | int64](_ []T, _, _ T, _ *[2]T) int { return 0 }

func ascendingFast([]uint32) (done int, all uint32) { return 0, 0 }
