package testkit

import (
	"math/rand/v2"
	"testing"
)

func TestDiffTellsRandomBatchesApart(t *testing.T) {
	differing := 0
	for seed := range uint64(100) {
		schema := RandomSchema(rand.New(rand.NewPCG(seed, 0)))
		rows := func(stream uint64) []any { return Rows(RandomBatch(rand.New(rand.NewPCG(seed, stream)), schema, 30)) }
		if diff := Diff(rows(1), rows(1)); diff != "" {
			t.Fatalf("seed %d gave two results: %s", seed, diff)
		}
		if Diff(rows(1), rows(2)) != "" {
			differing++
		}
	}
	if differing < 95 {
		t.Errorf("only %d of 100 pairs of batches differ", differing)
	}
}
