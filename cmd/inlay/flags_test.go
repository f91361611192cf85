package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/inlay-go/inlay/internal/base/fault"
	"github.com/inlay-go/inlay/internal/testkit"
)

func TestParseSize(t *testing.T) {
	for text, want := range map[string]int64{
		"1": 1, "64KiB": 65536, "64k": 65536, "1.5 GB": 1.5e9, "2mib": 2 << 20,
		"": 0, "0": 0, "-1": 0, "0.1": 0, "1e3": 0, "1/2k": 0, "1.2.3": 0, "MB": 0, "9000000000T": 0,
	} {
		if got, err := parseSize(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q: got %d, %v", text, got, err)
		}
	}
}

func FuzzFlags(f *testing.F) {
	withoutCompletion(f)
	for _, seed := range []string{`zstd:3,"a=b".c=none`, "1.5GB", "2-5", "a:desc", "id=0.1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		convertCommand().Flags().VisitAll(func(flag *pflag.Flag) {
			if err := flag.Value.Set(text); err != nil && err.Error() == "" {
				t.Errorf("--%s %q is refused without a reason", flag.Name, text)
			}
		})
	})
}

func TestOnlyOptionsBecomeFlags(t *testing.T) {
	err := fault.InColumn(errors.New(`"BatchSize" is odd (MaxFooterSize; see inlay.StringsAsBinary() or ReadFile)`), "Int96Unit")
	want := `column Int96Unit: "BatchSize" is odd (--max-footer-size; see --strings-as-binary or ReadFile)`
	if got := withFlagNames(err); got != want {
		t.Errorf("got %s", got)
	}
}

func TestEveryFlagIsDocumented(t *testing.T) {
	var docs strings.Builder
	pages, _ := filepath.Glob(filepath.Join(testkit.Root(t), "docs", "*.md"))
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		docs.Write(text)
	}
	flags := map[string]bool{}
	for _, cmd := range subcommands() {
		if !cmd.Hidden && cmd.Example == "" {
			t.Errorf("%s has no example", cmd.Name())
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if flags["--"+flag.Name] = true; !cmd.Hidden && !flag.Hidden && !strings.Contains(docs.String(), "--"+flag.Name) {
				t.Errorf("no page mentions %s --%s", cmd.Name(), flag.Name)
			}
		})
	}
	for option, flag := range optionFlags {
		name, _, _ := strings.Cut(flag, " ") // a value may follow
		if !flags[name] {
			t.Errorf("errors turn %s into %s, which no command has", option, flag)
		}
	}
}
