//go:build integration && linux

package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inlay-go/inlay"
)

// A child's peak starts at its parent's size, so a small process of its own starts the one measured.
func init() {
	programs["peak"] = func() {
		cmd := exec.Command(os.Args[1], os.Args[2:]...)
		cmd.Stderr = os.Stderr
		if cmd.Run() != nil {
			os.Exit(1)
		}
		fmt.Print(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	}
}

// peakMiB runs a program on two cores, since memory follows concurrency, and discards its stdout.
func peakMiB(t *testing.T, args ...string) float64 {
	cmd := exec.Command("peak", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOMAXPROCS=2"), t.Output()
	out, err := cmd.Output()
	kib, errParse := strconv.Atoi(string(out))
	if err != nil || errParse != nil {
		t.Fatalf("%v: %v", args, errors.Join(err, errParse))
	}
	return float64(kib) / 1024
}

const eventRows = 100_000

// events has about 60 bytes a row, so that 20 million rows are far more than may be held.
func events() arrow.RecordBatch {
	rng := rand.New(rand.NewPCG(1, 2))
	b := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema([]arrow.Field{
		{Name: "id", Type: arrow.PrimitiveTypes.Int64},
		{Name: "score", Type: arrow.PrimitiveTypes.Float64, Nullable: true},
		{Name: "kind", Type: arrow.BinaryTypes.String},
		{Name: "token", Type: arrow.BinaryTypes.String},
		{Name: "tags", Type: arrow.ListOf(arrow.PrimitiveTypes.Int32)},
	}, nil))
	for range eventRows {
		b.Field(0).(*array.Int64Builder).Append(rng.Int64())
		b.Field(1).(*array.Float64Builder).AppendValues([]float64{rng.Float64()}, []bool{rng.IntN(10) > 0})
		b.Field(2).(*array.StringBuilder).Append(fmt.Sprint("kind ", rng.IntN(50)))
		b.Field(3).(*array.StringBuilder).Append(strconv.FormatUint(rng.Uint64(), 16))
		tags := b.Field(4).(*array.ListBuilder)
		tags.Append(true)
		for range rng.IntN(5) {
			tags.ValueBuilder().(*array.Int32Builder).Append(rng.Int32N(1000))
		}
	}
	return b.NewRecordBatch()
}

func writeEvents(t *testing.T, name string, rows int, options ...inlay.WriteOption) {
	batch := events()
	file, err := os.Create(name)
	if err != nil {
		t.Fatal(err)
	}
	w, err := inlay.NewWriter(file, batch.Schema(), options...)
	for written := 0; written < rows && err == nil; written += eventRows {
		err = w.Write(batch)
	}
	if err != nil || errors.Join(w.Close(), file.Close()) != nil {
		t.Fatal("writing the input failed:", err)
	}
}

func TestMemoryDoesNotFollowTheFile(t *testing.T) {
	folder := t.TempDir()
	command, input, output := filepath.Join(folder, "inlay"), filepath.Join(folder, "in.parquet"), filepath.Join(folder, "out.parquet")
	if out, err := exec.Command("go", "build", "-o", command, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for _, layout := range []struct {
		name   string
		groups inlay.WriteOption
	}{{"row groups", inlay.RowGroupSize(1<<20, 1<<40)}, {"one row group", inlay.RowGroupSize(1<<40, 1<<40)}} {
		peaks := map[string][]float64{}
		for _, rows := range []int{2_000_000, 20_000_000} {
			writeEvents(t, input, rows, layout.groups)
			peaks["cat"] = append(peaks["cat"], peakMiB(t, command, "cat", input, "--format", "arrow"))
			peaks["convert"] = append(peaks["convert"], peakMiB(t, command, "convert", input, output, "--force"))
			if out, err := exec.Command(command, "count", output).Output(); strings.TrimSpace(string(out)) != strconv.Itoa(rows) {
				t.Fatalf("convert wrote %s rows of %d: %v", out, rows, err)
			}
		}
		for job, peak := range peaks {
			t.Logf("%s, %s: %.0f MiB for a tenth of the rows, %.0f MiB for all", job, layout.name, peak[0], peak[1])
			if peak[1] >= 512 || peak[1] > 1.3*peak[0] {
				t.Errorf("%s, %s: want under 512 MiB, and within 1.3 times the smaller peak", job, layout.name)
			}
		}
	}
}
