package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/inlay-go/inlay/internal/testkit"
)

var (
	shellBlock = regexp.MustCompile("(?ms)^```(sh|console)\n(.*?)^```")
	prompt     = regexp.MustCompile(`(?m)^\$ `)
	runsInlay  = regexp.MustCompile(`^([^#]*\| )?inlay `)
)

// TestTheManualsCommands runs every page's inlay commands in one folder, as a reader would. Those of
// an sh block must succeed, and those of a console block must print what it shows. URLs are left out.
func TestTheManualsCommands(t *testing.T) {
	needCommand(t)
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs a shell")
	}
	root, folder, tried := testkit.Root(t), t.TempDir(), 0
	testkit.Check(t, os.CopyFS(filepath.Join(folder, "examples"), os.DirFS(filepath.Join(root, "examples"))))
	run := func(line string) (string, error) {
		tried++
		command := exec.CommandContext(t.Context(), "sh", "-c", line)
		command.Dir = folder
		output, err := command.CombinedOutput()
		return string(output), err
	}
	local := func(line string) bool { return runsInlay.MatchString(line) && !strings.Contains(line, "://") }
	pages, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	testkit.Check(t, err)
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		content, err := os.ReadFile(page)
		testkit.Check(t, err)
		for _, block := range shellBlock.FindAllStringSubmatch(string(content), -1) {
			if block[1] == "sh" {
				for line := range strings.Lines(block[2]) {
					if !local(line) {
						continue
					}
					if output, err := run(line); err != nil {
						t.Errorf("%s: %s%v\n%s", page, line, err, output)
					}
				}
				continue
			}
			for _, exchange := range prompt.Split(block[2], -1) {
				if line, want, _ := strings.Cut(exchange, "\n"); local(line) {
					if got, _ := run(line); got != want {
						t.Errorf("%s: %s prints\n%s\nand not\n%s", page, line, got, want)
					}
				}
			}
		}
	}
	if tried < 20 {
		t.Errorf("only %d commands were found", tried)
	}
}
