package inlay_test

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/inlay-go/inlay/internal/testkit"
)

var goBlock = regexp.MustCompile("(?ms)^```go\n(.*?)^```")

// snippetFrame is what a fragment in the manual may take for granted.
const snippetFrame = `package manual

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/inlay-go/inlay"
	"github.com/inlay-go/inlay/audit"
	"github.com/inlay-go/inlay/dataset"
	"github.com/inlay-go/inlay/filter"
	"github.com/inlay-go/inlay/inlayproto"
	"github.com/inlay-go/inlay/inlays3"
	pb "github.com/inlay-go/inlay/internal/model/testproto"
)

var (
	ctx      context.Context
	file     *inlay.File
	batch    arrow.RecordBatch
	out      io.Writer
	messages []*pb.Event
	err      error
)

func _() error {
`

func TestTheManualsGoCompiles(t *testing.T) {
	packages, tried := compiled(t), 0
	pages, err := filepath.Glob("docs/*.md")
	testkit.Check(t, err)
	for _, page := range append(pages, "README.md") {
		content, err := os.ReadFile(page)
		testkit.Check(t, err)
		for _, block := range goBlock.FindAllStringSubmatch(string(content), -1) {
			tried++
			source, whole := block[1], strings.HasPrefix(block[1], "package ")
			if !whole {
				source = snippetFrame + source + "return nil\n}"
			}
			positions := token.NewFileSet()
			parsed, err := parser.ParseFile(positions, page, source, 0)
			testkit.Check(t, err)
			config := types.Config{Importer: packages, Error: func(err error) {
				if fault, _ := errors.AsType[types.Error](err); whole || !strings.Contains(fault.Msg, "not used") {
					t.Errorf("%s: %s in\n%s", page, fault.Msg, block[1])
				}
			}}
			_, _ = config.Check(page, positions, []*ast.File{parsed}, nil) // Error has had each one
		}
	}
	if tried < 10 {
		t.Errorf("only %d snippets were found", tried)
	}
}

// packagePlaces numbers the packages in the order of the architecture page's table.
func packagePlaces(t *testing.T) map[string]int {
	_, table, _ := strings.Cut(string(testkit.Must(os.ReadFile("docs/architecture.md"))), "| Packages | Job |")
	table, _, _ = strings.Cut(table, "\n\n")
	places, named := map[string]int{}, regexp.MustCompile("(\\*\\*)?`([^`]+)`")
	for row := range strings.Lines(table) {
		cell, _, _ := strings.Cut(row, " | ")
		for _, match := range named.FindAllStringSubmatch(cell, -1) {
			name := match[2]
			if name == "inlay" {
				name = ""
			} else if match[1] == "" && !strings.Contains(name, "/") {
				name = "internal/" + name
			}
			places[path.Join(module, name)] = len(places)
		}
	}
	return places
}

// A package that the table does not name counts as the one in whose folder it lies.
func TestImportsFollowTheArchitecturePage(t *testing.T) {
	places := packagePlaces(t)
	placeOf := func(name string) (place int, named bool) {
		if place, named = places[name]; !named && path.Dir(name) != module {
			place, named = places[path.Dir(name)]
		}
		return place, named
	}
	outside := regexp.MustCompile(`/(examples/.*|testkit|faulty|modeltest)$`)
	list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	for line := range strings.Lines(string(testkit.Must(list.Output()))) {
		names := strings.Fields(line)
		if outside.MatchString(names[0]) {
			continue
		}
		own, named := placeOf(names[0])
		if !named {
			t.Errorf("the table lacks %s", names[0])
		}
		for _, imported := range names[1:] {
			if place, named := placeOf(imported); named && place < own {
				t.Errorf("%s imports %s, which comes before it", names[0], imported)
			}
		}
	}
}
