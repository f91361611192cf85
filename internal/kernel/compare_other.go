//go:build !amd64 || purego

package kernel

func inArcAssembly([]uint64, []byte, int, uint64, uint64, uint64) int { return 0 }

func lookupBitsAssembly([]uint64, []uint64, []uint32, uint32) int { return 0 }
