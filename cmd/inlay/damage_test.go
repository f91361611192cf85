package main

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/inlay-go/inlay/internal/testkit"
)

// execute runs a command in this process, and returns what it printed.
func execute(t testing.TB, args ...string) ([]byte, error) {
	var printed bytes.Buffer
	stdout = &printed
	defer func() { stdout = standardOutput{} }()
	root := rootCommand()
	root.SetArgs(args)
	err := root.ExecuteContext(t.Context())
	return printed.Bytes(), err
}

// withoutCompletion lets the commands that a test builds be freed.
func withoutCompletion(t testing.TB) {
	register := registerCompletion
	registerCompletion = func(*cobra.Command, string, cobra.CompletionFunc) error { return nil }
	t.Cleanup(func() { registerCompletion = register })
}

// describeAll runs commands in both their formats, checks the form of what they print, and returns the first failure.
func describeAll(t *testing.T, name string, commands ...[]string) (first error) {
	for _, command := range commands {
		for _, format := range []string{tableFormat, jsonlFormat} {
			if command[0] == "schema" && format == tableFormat {
				format = "message"
			}
			args := append(slices.Clone(command), name, "--format", format)
			printed, err := execute(t, args...)
			if first == nil {
				first = err
			}
			for line := range bytes.Lines(printed) {
				if !utf8.Valid(line) || bytes.ContainsRune(line, '\x1b') || format == jsonlFormat && !json.Valid(line) {
					t.Fatalf("%v printed %q", args, line)
				}
			}
		}
	}
	return first
}

var parquetCommands = [][]string{{"head"}, {"schema"}, {"meta"}, {"pages"}, {"levels", "--limit", "10"}}

func TestEveryCorpusFileIsDescribed(t *testing.T) {
	withoutCompletion(t)
	damaged := []string{"datapage_v1-corrupt-checksum.parquet", "rle-dict-uncompressed-corrupt-checksum.parquet"}
	for _, pattern := range []string{"*/*.parquet", "*/*/*.parquet"} {
		names, _ := filepath.Glob(filepath.Join(testkit.Corpus(t, ""), pattern))
		for _, name := range names {
			if info, err := os.Stat(name); err != nil || info.IsDir() || filepath.Base(name) == "large_string_map.brotli.parquet" || testing.Short() && info.Size() > 20_000 {
				continue
			}
			if err := describeAll(t, name, parquetCommands...); (err != nil) != slices.Contains(damaged, filepath.Base(name)) {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func orderInputs(t testing.TB) (parquet, arrow []byte) {
	name := filepath.Join(t.TempDir(), "orders.parquet")
	parquet = ordersFile(t)
	if err := os.WriteFile(name, parquet, 0o666); err != nil {
		t.Fatal(err)
	}
	arrow, err := execute(t, "cat", name, "--format", "arrow")
	if err != nil {
		t.Fatal(err)
	}
	return parquet, arrow
}

// FuzzDamagedInput wants sound output or an error from every command, and starts from files with a few bits flipped.
func FuzzDamagedInput(f *testing.F) {
	withoutCompletion(f)
	rng := rand.New(rand.NewPCG(1, 2))
	parquet, arrow := orderInputs(f)
	for range 40 {
		for _, whole := range [][]byte{parquet, arrow} {
			data := slices.Clone(whole)
			for range 1 + rng.IntN(3) {
				data[rng.IntN(len(data))] ^= 1 << rng.IntN(8)
			}
			f.Add(data, len(whole) == len(parquet))
		}
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte, isParquet bool) {
		name, commands := filepath.Join(folder, "in.parquet"), parquetCommands
		if !isParquet {
			name, commands = filepath.Join(folder, "in.arrows"), parquetCommands[:2]
		}
		if err := os.WriteFile(name, data, 0o666); err != nil {
			t.Fatal(err)
		}
		_ = describeAll(t, name, commands...)
		_, _ = execute(t, "convert", name, "-")
	})
}
