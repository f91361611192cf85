// Package inlayjson reads JSON as a table whose types are inferred, and writes Arrow batches as JSON Lines.
//
// It reads JSON Lines or an array of records, and undoes gzip and Zstandard. Objects become structs and
// arrays become lists. A column gets a type only if every one of its values fits that type exactly.
// docs/csv-json.md in the repository has the rules.
package inlayjson

import (
	"context"
	"io"

	"github.com/inlay-go/inlay"
	"github.com/inlay-go/inlay/internal/parquet/schema"
	"github.com/inlay-go/inlay/internal/table/stream"
	"github.com/inlay-go/inlay/internal/text/textfile"
)

// A Table is the rows of some JSON text. It is an [inlay.Scanner], and so also has the
// methods Schema, ScanSchema, Scan and Count, which take scan options as [inlay.FromBatches] does.
//
// It serves one scan at a time, and each scan parses the text anew.
type Table struct {
	scanner
	text *textfile.Table
}

// scanner keeps the embedded field unexported.
type scanner = inlay.Scanner

// Open reads local files to find their schema, in which columns are matched by name. They stay open until
// Close, and cancelling ctx fails later scans too. Package inlayio takes folders, globs and URLs.
func Open(ctx context.Context, names []string, options ...ReadOption) (*Table, error) {
	return newTable(textfile.OpenPaths(ctx, names, textfile.ForJSON(options)))
}

// Read is [Open] for what is left of r, which Close leaves open. Since the text is read more than once, it is
// first copied to a temporary file, unless r is a regular [os.File].
// With [Message] that is seldom needed: r is then read as it comes, and serves only one scan.
func Read(ctx context.Context, r io.Reader, options ...ReadOption) (*Table, error) {
	return newTable(textfile.OpenReader(ctx, "JSON", r, textfile.ForJSON(options)))
}

func newTable(text *textfile.Table, err error) (*Table, error) {
	if err != nil {
		return nil, err
	}
	return &Table{scanner: stream.NewScanner[inlay.ScanOption]("", text), text: text}, nil
}

// Message returns the Parquet schema that was inferred or given, as [Message] and [inlay.Message] take it.
func (t *Table) Message() string { return schema.Format(t.text.Message()) }

// Guesses says in one line what was guessed beyond the plain case, or returns "" if nothing was. It is
// complete after a scan. The text is for people, names the flags of the command inlay, and may change.
func (t *Table) Guesses() string { return t.text.Guesses() }

// Close closes the files, and removes any temporary copy. Batches that were retained stay valid.
func (t *Table) Close() error { return t.text.Close() }
