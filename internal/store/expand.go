package store

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inlay-go/inlay/internal/ordered"
	"github.com/inlay-go/inlay/internal/remote"
)

// concurrentRequests bounds listings and removals in flight.
const concurrentRequests = 16

// errNoFiles is fs.ErrNotExist in other words.
type errNoFiles string

func (e errNoFiles) Error() string      { return string(e) }
func (errNoFiles) Is(target error) bool { return target == fs.ErrNotExist }

// Expand returns the files that names, folders and globs stand for: in the order of the inputs, and
// for each input by the bytes of their paths.
func (a *Access) Expand(ctx context.Context, inputs []string) ([]Entry, error) {
	if len(inputs) > 1 {
		inputs = slices.DeleteFunc(slices.Clone(inputs), IsMarker)
	}
	if len(inputs) == 0 {
		return nil, errNoFiles("no files were named")
	}
	found := make([][]Entry, len(inputs))
	err := ordered.Each(ctx, concurrentRequests, len(inputs), func(i int) (err error) {
		found[i], err = a.expand(ctx, inputs[i])
		slices.SortFunc(found[i], func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
		return err
	})
	if err != nil {
		return nil, err
	}
	return slices.Concat(found...), nil
}

// IsMarker recognises the likes of _SUCCESS among the names that a shell made of a glob.
func IsMarker(input string) bool {
	base := filepath.Base(input)
	return !IsURL(input) && strings.HasPrefix(base, "_") && !strings.HasSuffix(base, ".parquet") && !HasWildcard(base)
}

func (a *Access) expand(ctx context.Context, input string) (entries []Entry, err error) {
	switch {
	case remote.IsHTTP(input):
		var folders []string
		if address, err := url.Parse(input); err == nil {
			folders = partitionsOf(path.Dir(address.EscapedPath()))
		}
		for i, folder := range folders {
			folders[i], _ = url.PathUnescape(folder)
		}
		return []Entry{{Name: input, Size: -1, Folders: folders}}, nil
	case IsURL(input):
		entries, err = a.expandS3(ctx, input)
		err = named(err, input)
	default:
		entries, err = expandLocal(ctx, input)
	}
	if err == nil && len(entries) == 0 {
		err = named(errNoFiles("no files found"), input)
	}
	return entries, err
}

// partitionsOf returns the key=value names that a slash-separated folder ends in.
func partitionsOf(folder string) []string {
	names := strings.FieldsFunc(folder, func(r rune) bool { return r == '/' })
	first := len(names)
	for first > 0 && strings.Contains(strings.ReplaceAll(strings.ToUpper(names[first-1]), "%3D", "="), "=") {
		first--
	}
	return slices.Clip(names[first:])
}

// FoldersOf returns all the folders on a file's path.
func FoldersOf(name string) []string {
	if remote.IsHTTP(name) {
		address, err := url.Parse(name)
		if err != nil {
			return nil
		}
		name = address.Path
	}
	names := strings.Split(filepath.ToSlash(name), "/")
	return names[:len(names)-1]
}

func expandLocal(ctx context.Context, input string) ([]Entry, error) {
	w, folder := walker{ctx: ctx}, filepath.ToSlash(input)
	info, err := os.Stat(input)
	if err != nil && HasWildcard(input) {
		if folder, w.patterns, err = splitGlob(folder); err != nil {
			return nil, named(err, input)
		}
		folder = path.Clean(folder)
		info, err = os.Stat(folder)
	}
	switch {
	case err != nil:
		return nil, err
	case !info.IsDir():
		return []Entry{{Name: input, Size: info.Size(), Folders: partitionsOf(path.Dir(folder))}}, nil
	}
	w.outer = partitionsOf(folder)
	err = w.walk(filepath.FromSlash(folder), nil, []fs.FileInfo{info})
	return w.found, err
}

// A walker follows symbolic links, except those that lead back to a folder that it is in.
type walker struct {
	ctx      context.Context
	patterns glob
	outer    []string
	found    []Entry
}

func (w *walker) walk(folder string, names []string, ancestors []fs.FileInfo) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	children, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	folders := slices.Concat(w.outer, names)
	for _, child := range children {
		inside := append(slices.Clip(names), child.Name())
		taken, below := w.patterns.match(inside)
		if !taken && (!below || child.Type().IsRegular()) {
			continue
		}
		name := filepath.Join(folder, child.Name())
		switch info, err := os.Stat(name); {
		case err != nil && taken:
			return err
		case err != nil:
		case info.IsDir() && !slices.ContainsFunc(ancestors, func(a fs.FileInfo) bool { return os.SameFile(a, info) }):
			if err := w.walk(name, inside, append(ancestors, info)); err != nil {
				return err
			}
		case info.Mode().IsRegular() && taken:
			w.found = append(w.found, Entry{Name: name, Size: info.Size(), Folders: folders})
		}
	}
	return nil
}

func (a *Access) expandS3(ctx context.Context, input string) ([]Entry, error) {
	service, key, err := a.service(ctx, input)
	if err != nil {
		return nil, err
	}
	var missing error
	if key.Path != "" && !strings.HasSuffix(key.Path, "/") {
		var size int64
		size, missing = service.Size(ctx, a.Policy, key)
		switch {
		case missing == nil && size > 0: // an empty object may stand for a folder
			return []Entry{{Name: key.String(), Size: size, Folders: partitionsOf(path.Dir(key.Path))}}, nil
		case missing != nil && !errors.Is(missing, fs.ErrNotExist) && !errors.Is(missing, fs.ErrPermission):
			return nil, missing
		}
	}
	folder, prefix, patterns := asFolder(key), asFolder(key), glob(nil)
	if HasWildcard(key.Path) {
		prefix.Path = key.Path[:strings.IndexAny(key.Path, wildcards)]
		if folder.Path, patterns, err = splitGlob(key.Path); err != nil {
			return nil, err
		}
	}
	var found []Entry
	outer := partitionsOf(folder.Path)
	for entry, err := range service.List(ctx, a.Policy, prefix) {
		if err != nil {
			return nil, err
		}
		names := strings.Split(strings.TrimPrefix(entry.Name, folder.String()), "/")
		if taken, _ := patterns.match(names); taken && !isFolderMarker(entry) {
			entry.Folders = slices.Concat(outer, names[:len(names)-1])
			found = append(found, entry)
		}
	}
	return found, nil
}

func asFolder(key Key) Key {
	if key.Path != "" && !strings.HasSuffix(key.Path, "/") {
		key.Path += "/"
	}
	return key
}

// isFolderMarker recognises the objects by which consoles and Hadoop make empty folders visible.
func isFolderMarker(entry Entry) bool {
	return strings.HasSuffix(entry.Name, "/") || strings.HasSuffix(entry.Name, "_$folder$")
}
