package dataset_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/inlay-go/inlay"
	"github.com/inlay-go/inlay/dataset"
	"github.com/inlay-go/inlay/internal/testkit"
)

func TestRealFilesReadAlikeInADataset(t *testing.T) {
	names, err := filepath.Glob(filepath.Join(testkit.Corpus(t, ""), "*", "*.parquet"))
	testkit.Check(t, err)
	for _, name := range names {
		if info, err := os.Stat(name); err != nil || info.IsDir() || filepath.Base(name) == "large_string_map.brotli.parquet" {
			continue
		}
		t.Run(filepath.Base(name), func(t *testing.T) {
			file, err := inlay.Open(name)
			testkit.Check(t, err)
			defer file.Close()
			d, err := dataset.Open(t.Context(), []string{name, name})
			testkit.Check(t, err)
			if !d.Schema().Equal(file.Schema()) {
				t.Errorf("the %s became the %s", file.Schema(), d.Schema())
			}
			for _, layout := range []inlay.ScanOption{nil, inlay.StringViews(), inlay.Dictionaries()} {
				want, wantErr := tryScan(t, file, layout, inlay.Limit(20))
				got, err := tryScan(t, d, layout, inlay.Limit(20))
				if file.NumRows() < 20 && wantErr == nil {
					want = slices.Repeat(want, 2)[:min(20, 2*len(want))]
				}
				if diff := testkit.Diff(want, got); (err == nil) != (wantErr == nil) || diff != "" {
					t.Errorf("%s (%v, and alone %v)", diff, err, wantErr)
				}
			}
		})
	}
}
