package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inlay-go/inlay/internal/testkit"
)

func pipeThrough(t *testing.T, stdin []byte, args ...string) []byte {
	t.Helper()
	cmd := exec.Command("inlay", args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("inlay %v: %v", args, err)
	}
	return out
}

func TestLateValuesWidenTheSchema(t *testing.T) {
	needCommand(t)
	padding := strings.Repeat("x", 200)
	const rows = 12_000 // more than a schema is guessed from
	table := []byte("n,code,text\n" + strings.Repeat("1,2,"+padding+"\n", rows) + "0.5,n/a yet,\n")
	records := []byte(strings.Repeat(`{"text":"`+padding+`"}`+"\n", rows) + `{"late":1}`)
	for _, c := range []struct {
		input []byte
		flags []string
		want  string
	}{
		{table, nil, `{"n":0.5,"code":"n/a yet","text":null}`},
		{records, nil, `{"text":null,"late":1}`},
		{records, []string{"--columns", "late"}, `{"late":1}`},
	} {
		output := filepath.Join(t.TempDir(), "out.parquet")
		pipeThrough(t, c.input, append([]string{"convert", "-", output}, c.flags...)...)
		if got := strings.TrimSpace(string(pipeThrough(t, nil, "cat", output, "--offset", "12000"))); got != c.want {
			t.Errorf("want %s, got %s", c.want, got)
		}
	}
}

func TestCorpusRowsReadBack(t *testing.T) {
	needCommand(t)
	for _, name := range []string{"alltypes_plain", "int96_from_spark", "nested_maps.snappy", "nullable.impala", "nonnullable.impala",
		"old_list_structure", "repeated_no_annotation", "map_no_value", "float16_nonzeros_and_nans", "byte_array_decimal", "null_list",
		"unknown-logical-type", "column_chunk_key_value_metadata"} {
		input, folder := testkit.Corpus(t, "apache/"+name+".parquet"), t.TempDir()
		schemaFile, output := filepath.Join(folder, "schema"), filepath.Join(folder, "out.parquet")
		if err := os.WriteFile(schemaFile, pipeThrough(t, nil, "schema", input), 0o666); err != nil {
			t.Fatal(err)
		}
		want := pipeThrough(t, nil, "cat", input)
		pipeThrough(t, want, "convert", "-", output, "--schema", schemaFile)
		if got := pipeThrough(t, nil, "cat", output); !bytes.Equal(got, want) {
			t.Errorf("%s: want\n%s\ngot\n%s", name, want, got)
		}
	}
}

func TestCompressedPipesNeedNoFormat(t *testing.T) {
	needCommand(t)
	const rows = 20_000 // more than a block of Zstandard
	table := []byte("n,hash\n")
	for n := range uint64(rows) {
		table = fmt.Appendf(table, "%d,%d\n", n, n*0x9E3779B97F4A7C15)
	}
	for _, name := range []string{"out.csv.gz", "out.csv.zst", "out.jsonl.zst"} {
		output := filepath.Join(t.TempDir(), name)
		pipeThrough(t, table, "convert", "-", output)
		compressed, err := os.ReadFile(output)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.TrimSpace(string(pipeThrough(t, compressed, "count", "-"))); got != fmt.Sprint(rows) {
			t.Errorf("%s has %s rows", name, got)
		}
	}
}
