package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/inlay-go/inlay/internal/audit"
	"github.com/inlay-go/inlay/internal/remote"
	"github.com/inlay-go/inlay/internal/text"
)

// findingDigest keeps, for each column and kind, a count and the finding with the most rows at stake.
type findingDigest map[string][]findingGroup

type findingGroup struct {
	audit.Finding
	count int
}

func (d *findingDigest) add(f audit.Finding) {
	if *d == nil {
		*d = findingDigest{}
	}
	groups := (*d)[f.Column]
	at := slices.IndexFunc(groups, func(g findingGroup) bool { return g.Kind == f.Kind })
	if at < 0 {
		(*d)[f.Column] = append(groups, findingGroup{f, 1})
	} else if groups[at].count++; f.Rows > groups[at].Rows {
		groups[at].Finding = f
	}
}

func (d findingDigest) print(out report, name string) {
	fmt.Fprintln(out, out.Paint(text.Bold, text.Printable(name)))
	damaged := false
	for _, column := range slices.Sorted(maps.Keys(d)) {
		heading := "column " + text.Printable(column)
		if column == "" {
			heading = "the whole file"
		}
		fmt.Fprintln(out, " ", out.Paint(text.Cyan, heading))
		for _, group := range d[column] {
			group.print(out)
			damaged = damaged || group.Kind.Damage()
		}
	}
	if damaged {
		fmt.Fprint(out, "  The data is damaged, which no repair can undo.\n\n")
	} else {
		fmt.Fprintf(out, "  To repair: inlay repair %s\n\n", text.Printable(repairArguments(name)))
	}
}

// repairArguments names an output for the inputs that cannot be replaced.
func repairArguments(name string) string {
	switch {
	case name == "-", remote.IsHTTP(name):
		return shellWord(name) + " repaired.parquet"
	case strings.HasPrefix(name, "-"):
		name = "./" + name
	}
	return "--in-place " + shellWord(name)
}

func (g findingGroup) print(out report) {
	line := func(look text.Look, words string) { fmt.Fprintln(out, "     ", out.Paint(look, text.Printable(words))) }
	fmt.Fprintf(out, "    %s, %s\n", out.Paint(text.Red, string(g.Kind)), text.Count(g.count, "finding"))
	line(text.Dim, g.Kind.Consequence())
	line(text.Plain, strings.TrimPrefix(g.Place()+": "+g.Detail, ": "))
	if g.Witness != "" {
		line(text.Plain, fmt.Sprintf("witness: --where %s (%s at stake)", shellWord(g.Witness), text.Count(g.Rows, "row")))
	}
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellWord quotes text for a POSIX shell, in double quotes where that spares escapes.
func shellWord(word string) string {
	switch {
	case plainWord.MatchString(word):
		return word
	case strings.Contains(word, "'") && !strings.ContainsAny(word, "\"$`\\!"):
		return `"` + word + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
