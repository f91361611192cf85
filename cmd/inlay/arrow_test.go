//go:build integration

package main

import (
	"testing"

	"github.com/inlay-go/inlay/internal/testkit"
)

func TestArrowToAndFromOtherEngines(t *testing.T) {
	testkit.Python(t, "testdata/arrow_peers.py", t.TempDir())
}
