// Package emit holds what the generators share. From this module's root,
// "go run ./NAME" rewrites ../NAME_amd64.s and its declarations.
package emit

import (
	"os"

	"github.com/mmcloughlin/avo/build"
)

// Family generates the functions that define builds.
func Family(name string, define func()) {
	os.Args = append(os.Args[:1], "-pkg", "kernel",
		"-out", "../"+name+"_amd64.s", "-stubs", "../"+name+"_stubs_amd64.go")
	build.ConstraintExpr("!purego")
	define()
	build.Generate()
}

// Func starts a function whose pointer arguments do not escape.
func Func(name, signature string) {
	build.TEXT(name, build.NOSPLIT, signature)
	build.Pragma("noescape")
}
