package inlayio

import (
	"context"

	"github.com/inlay-go/inlay/internal/storage/remote"
	"github.com/inlay-go/inlay/internal/storage/store"
	"github.com/inlay-go/inlay/internal/table/delta"
	"github.com/inlay-go/inlay/internal/table/stream"
)

// openEach reads inputs one after another, each as a table of its own. A Delta table cannot join a dataset,
// since its columns are those of its log and not those of its files.
func openEach(ctx context.Context, names []string, options []ReadOption) (*Table, error) {
	var parts []stream.Part
	for _, name := range names {
		if store.IsMarker(name) {
			continue
		}
		table, err := Open(ctx, []string{name}, options...)
		if err != nil {
			closeParts(parts)
			return nil, err
		}
		rows, err := table.ScanSchema()
		parts = append(parts, stream.Part{Name: remote.Redact(name), Source: &tableSource{table, rows}})
		if err != nil {
			closeParts(parts)
			return nil, err
		}
	}
	whole, err := stream.Concat(parts)
	if err != nil {
		closeParts(parts)
		return nil, err
	}
	return &Table{ctx: ctx, rows: newStreamScanner("", whole), close: whole.Close}, nil
}

// list returns the files that names stand for. Of a Delta table those are the ones in its log.
func (c *config) list(ctx context.Context, names []string) (files []string, err error) {
	expand := c.Access.ExpandUnlessDelta
	if c.Read.RawFiles {
		expand = c.Access.Expand
	}
	entries, err := expand(ctx, names)
	root, isDelta := store.DeltaRootOf(err)
	switch {
	case isDelta && len(names) > 1:
		return c.listEach(ctx, names)
	case isDelta:
		snapshot, err := delta.Load(ctx, &c.Access, root, c.Delta)
		if err != nil {
			return nil, err
		}
		return snapshot.Files(), nil
	case err == nil && c.Delta.IsSet():
		return nil, delta.ErrNoLog
	}
	for _, entry := range entries {
		files = append(files, entry.Name)
	}
	return files, err
}

func (c *config) listEach(ctx context.Context, names []string) (files []string, err error) {
	for _, name := range names {
		if store.IsMarker(name) {
			continue
		}
		more, err := c.list(ctx, []string{name})
		if err != nil {
			return nil, err
		}
		files = append(files, more...)
	}
	return files, nil
}
