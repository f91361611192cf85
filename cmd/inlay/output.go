package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/spf13/cobra"

	"github.com/inlay-go/inlay"
	"github.com/inlay-go/inlay/internal/partition"
	"github.com/inlay-go/inlay/internal/remote"
	"github.com/inlay-go/inlay/internal/text"
	"github.com/inlay-go/inlay/internal/write"
)

// sink takes batches until Close completes its output. Abort does nothing after Close, so it is the one to defer.
type sink = text.Writer

// destination is where an output's bytes go. They count only once committed, and Abort then does nothing.
type destination interface {
	io.Writer
	Commit() error
	Abort()
}

// outputFormat is a kind of file that can be written.
type outputFormat struct {
	name       string
	extensions []string // in lower case, with the dot
	binary     bool     // so not for a terminal, nor for .gz or .zst
	create     func(w io.Writer, rows *arrow.Schema, out *outputFlags) (sink, error)
}

func outputFormats() []outputFormat {
	return []outputFormat{
		{parquetName, parquetExtensions, true, func(w io.Writer, rows *arrow.Schema, out *outputFlags) (sink, error) {
			return inlay.NewWriter(w, rows, &out.parquet)
		}},
		{"jsonl", []string{".jsonl", ".ndjson", ".json"}, false, func(w io.Writer, rows *arrow.Schema, _ *outputFlags) (sink, error) {
			return text.NewJSONLines(w, rows)
		}},
		{"csv", []string{".csv"}, false, delimited(',')},
		{"tsv", []string{".tsv"}, false, delimited('\t')},
		{"arrow", []string{".arrows"}, true, func(w io.Writer, rows *arrow.Schema, _ *outputFlags) (sink, error) {
			return text.NewArrowStream(w, rows), nil
		}},
		{"arrow-file", []string{".arrow", ".feather", ".ipc"}, true, func(w io.Writer, rows *arrow.Schema, _ *outputFlags) (sink, error) {
			return text.NewArrowFile(w, rows)
		}},
		{avroName, avroExtensions, true, createAvro},
	}
}

func delimited(delimiter byte) func(io.Writer, *arrow.Schema, *outputFlags) (sink, error) {
	return func(w io.Writer, rows *arrow.Schema, out *outputFlags) (sink, error) {
		return text.NewCSV(w, rows, text.CSVOptions{Delimiter: delimiter, Excel: out.excel})
	}
}

// outputFlags says how an output is written.
type outputFlags struct {
	format  string
	excel   bool
	force   bool
	parquet write.Options
	folder  partition.Options
	remote  *remoteFlags // nil in commands that only print
}

func (out *outputFlags) register(cmd *cobra.Command) {
	var names []string
	for _, format := range outputFormats() {
		names = append(names, format.name)
	}
	inSection(cmd, "Output", func() {
		choiceFlag(cmd, &out.format, "format", "what to write, if OUTPUT's extension does not tell", names...)
		cmd.Flags().BoolVar(&out.force, "force", false, "replace OUTPUT if it exists")
		out.registerExcel(cmd)
	})
	inSection(cmd, parquetSection, func() {
		registerWriteFlags(cmd, &out.parquet)
		registerFolderFlags(cmd, &out.folder)
	})
}

func (out *outputFlags) registerExcel(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&out.excel, "excel", false, "in CSV, add a byte order mark, and an apostrophe before text that looks like a formula")
}

// formatOf goes by --format, then by the name's extension. Without either it is Parquet.
func (out *outputFlags) formatOf(name string) (outputFormat, error) {
	if out.isFolder() {
		return out.folderFormat(name)
	}
	name = remote.Redact(name)
	inner, compress := compressionOf(name)
	formats := outputFormats()
	i := slices.IndexFunc(formats, func(f outputFormat) bool {
		return f.name == out.format || out.format == "" && hasExtension(inner, f.extensions)
	})
	if i < 0 && path.Ext(name) != "" {
		return outputFormat{}, usageError("%s: no format has this extension; choose one with --format", name)
	}
	switch format := formats[max(i, 0)]; {
	case format.binary && compress != nil:
		return format, usageError("%s: only text is compressed as a whole; for Parquet see --compression", name)
	case format.binary && name == "-" && isTerminal(os.Stdout):
		return format, usageError("%s is binary, and standard output is a terminal; redirect it, or choose another --format", format.name)
	case out.excel && format.name != "csv" && format.name != "tsv":
		return format, usageError("--excel is for CSV, and the output is %s", format.name)
	default:
		return format, nil
	}
}

// compressionOf splits a compressor's extension from a name.
func compressionOf(name string) (inner string, compress func(io.Writer) (io.WriteCloser, error)) {
	switch extension := path.Ext(name); strings.ToLower(extension) {
	case ".gz":
		return strings.TrimSuffix(name, extension), func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil }
	case ".zst":
		return strings.TrimSuffix(name, extension), func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w) }
	}
	return name, nil
}

// create starts an output, which appears when the sink is closed.
func (out *outputFlags) create(ctx context.Context, name string, rows *arrow.Schema) (sink, error) {
	format, err := out.formatOf(name)
	if err != nil {
		return nil, err
	}
	if out.isFolder() {
		return out.createFolder(ctx, name, rows)
	}
	to, err := out.remote.createDestination(ctx, name, out.force)
	if err != nil {
		return nil, err
	}
	if _, compress := compressionOf(name); compress != nil {
		compressor, err := compress(to)
		if err != nil {
			to.Abort()
			return nil, err
		}
		to = compressed{to, compressor}
	}
	encoder, err := format.create(to, rows, out)
	if err != nil {
		to.Abort()
		return nil, err
	}
	return committingSink{encoder, ctx, to}, nil
}

// checkFree fails early if create would refuse to replace a file.
func (out *outputFlags) checkFree(name string) error {
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && name != "-" && !out.force {
		return existsError(name)
	}
	return nil
}

func existsError(name string) error {
	return fmt.Errorf("%s exists; --force replaces it", remote.Redact(name))
}

// canRestart reports whether an output leaves no trace when it is aborted.
func (out *outputFlags) canRestart(name string) bool {
	info, err := os.Stat(name)
	return name != "-" && (err != nil || info.Mode().IsRegular())
}

// createDestination starts a file that appears whole or not at all, or stdout for "-".
func (r *remoteFlags) createDestination(ctx context.Context, name string, force bool) (destination, error) {
	if name == "-" {
		return direct{stdout}, nil
	}
	file, err := r.access.Create(ctx, name, force)
	if errors.Is(err, fs.ErrExist) {
		return nil, existsError(name)
	} else if err != nil {
		return nil, err
	}
	return file, nil
}

// direct is a destination that cannot take back what it was given.
type direct struct{ io.Writer }

func (direct) Commit() error { return nil }
func (direct) Abort()        {}

type compressed struct {
	destination
	compressor io.WriteCloser
}

func (c compressed) Write(b []byte) (int, error) { return c.compressor.Write(b) }

func (c compressed) Commit() error {
	if err := c.compressor.Close(); err != nil {
		return err
	}
	return c.destination.Commit()
}

type committingSink struct {
	sink
	ctx context.Context
	to  destination
}

func (s committingSink) Close() error {
	if err := s.sink.Close(); err != nil {
		return err
	}
	if err := s.ctx.Err(); err != nil { // Ctrl-C ends a pipe's writer too, which makes the input look complete
		return err
	}
	return s.to.Commit()
}

func (s committingSink) Abort() {
	s.sink.Abort()
	s.to.Abort()
}
