//go:build !amd64 || purego

package kernel

func hasSnappyVector() bool { return false }

func snappyVector(_ []byte, d int, _ []byte, s int) (written, read int) { return d, s }
