//go:build integration

package audit_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/inlay-go/inlay/audit"
	"github.com/inlay-go/inlay/internal/testkit"
)

func TestEnginesAreWrongBeforeARepairAndRightAfter(t *testing.T) {
	folder := t.TempDir()
	testkit.Python(t, "testdata/engines.py", "write", folder)
	expect := func(when string, rows int) {
		t.Helper()
		var got map[string]int
		if err := json.Unmarshal(testkit.Python(t, "testdata/engines.py", "count", folder), &got); err != nil {
			t.Fatal(err)
		}
		want := map[string]int{"duckdb x > 3": rows, "duckdb x != 3": rows, "pyarrow x != 3": rows, "polars x = 100": rows, "intact reads": 12}
		if !maps.Equal(got, want) {
			t.Errorf("%s the repair: got %v, want %v", when, got, want)
		}
	}
	expect("before", 0)
	faults := map[string]string{
		"pyarrow-nan.parquet": "hidden-nan: x > 3.0 (1); hidden-nan@0: x > 3.0 (1)",
		"polars-nan.parquet":  "wrong-bounds: x = 100.0 (1); hidden-nan: x > 1.0 (1); false-null-page@0: x is not null (116508)",
		"polars.parquet":      "wrong-bounds: unsigned between 0 and 9286422431637962752 (4125)", // it merges pages' bounds as signed
	}
	for _, name := range testkit.Must(filepath.Glob(filepath.Join(folder, "*"))) {
		file := testkit.Must(os.ReadFile(name))
		if findings := check(t, file); brief(findings) != faults[filepath.Base(name)] {
			t.Errorf("%s: found %q: %v", filepath.Base(name), brief(findings), findings)
		}
		testkit.Must(audit.RepairFile(t.Context(), name, name))
	}
	expect("after", 1)
}
