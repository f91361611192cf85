//go:build integration && linux

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/inlay-go/inlay"
)

func TestAuditAndRepairHoldNoWholeChunk(t *testing.T) {
	folder := t.TempDir()
	input, output := filepath.Join(folder, "in.parquet"), filepath.Join(folder, "out.parquet")
	writeEvents(t, input, 20_000_000, inlay.RowGroupSize(1<<40, 1<<40))
	info, err := os.Stat(input)
	if err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"inlay", "audit", input}, {"inlay", "repair", input, output}} {
		peak, size := peakMiB(t, args...), float64(info.Size()>>20)
		if t.Logf("%s: %.0f MiB for a row group of %.0f MiB", args[1], peak, size); peak > size/3 {
			t.Errorf("%s: want under a third of the row group", args[1])
		}
	}
}
