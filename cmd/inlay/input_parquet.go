package main

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/spf13/cobra"

	"github.com/inlay-go/inlay"
	"github.com/inlay-go/inlay/dataset"
	"github.com/inlay-go/inlay/inlayio"
	"github.com/inlay-go/inlay/internal/parquet/file"
	"github.com/inlay-go/inlay/internal/parquet/schema"
)

// parquetFlags says how Parquet files are opened. Commands that read nothing else take these alone.
// A limit is 0 if its flag was not given.
type parquetFlags struct {
	stringsAsBinary bool
	int96Unit       *arrow.TimeUnit
	calendar        calendarFlags
	maxFooterSize   int64
	maxSchemaDepth  int
	remote          remoteFlags
	keys            keyFlags
}

func (p *parquetFlags) register(cmd *cobra.Command) {
	inSection(cmd, "Input", func() {
		cmd.Flags().BoolVar(&p.stringsAsBinary, "strings-as-binary", false, "read string columns as binary, valid UTF-8 or not")
		wordFlag(cmd, "int96-unit", "the unit of INT96 timestamps (default ns, or us from Spark)", []string{"s", "ms", "us", "ns"},
			func(i int) { p.int96Unit = new(arrow.Second + arrow.TimeUnit(i)) })
		p.calendar.register(cmd)
		sizeFlag(cmd, &p.maxFooterSize, "max-footer-size", "refuse a larger footer (default 512MiB)")
		countFlag(cmd, &p.maxSchemaDepth, "max-schema-depth", 1, "refuse a deeper schema (default 100)")
	})
	p.keys.register(cmd)
	p.remote.register(cmd)
}

func (p *parquetFlags) openOptions() []inlay.OpenOption {
	options := append(p.calendar.options(), p.keys.options()...)
	if p.stringsAsBinary {
		options = append(options, inlay.StringsAsBinary())
	}
	if p.int96Unit != nil {
		options = append(options, inlay.Int96Unit(*p.int96Unit))
	}
	if p.maxFooterSize > 0 {
		options = append(options, inlay.MaxFooterSize(p.maxFooterSize))
	}
	if p.maxSchemaDepth > 0 {
		options = append(options, inlay.MaxSchemaDepth(min(p.maxSchemaDepth, schema.HardMaxDepth)))
	}
	return options
}

// fileOptions returns the options that reach a file, and open it.
func (p *parquetFlags) fileOptions() []dataset.ReadOption {
	options := []dataset.ReadOption{dataset.OpenOptions(p.openOptions()...)}
	for _, option := range p.remote.options {
		options = append(options, option)
	}
	return options
}

// listFiles returns the files that names, folders, globs and URLs stand for.
func (p *parquetFlags) listFiles(ctx context.Context, names []string, options ...dataset.ReadOption) ([]string, error) {
	return inlayio.List(ctx, names, inlayio.Remote(p.remote.options...), inlayio.ParquetInput(options...))
}

// parquetFile is an open file as the commands that inspect it need it: with what the library does not export.
type parquetFile struct {
	*file.File
	public *inlay.File
}

func inspectable(public *inlay.File) *parquetFile {
	return &parquetFile{file.Of(public), public}
}

func (f *parquetFile) Close() error { return f.public.Close() }

// openParquet opens one Parquet file, by path or URL, or stdin for "-".
func (p *parquetFlags) openParquet(ctx context.Context, name string) (*parquetFile, error) {
	public, err := inlayio.OpenParquet(ctx, name, inlayio.ParquetInput(p.fileOptions()...))
	if errors.Is(err, syscall.EISDIR) {
		return nil, fmt.Errorf("%w; name one of its Parquet files", err)
	}
	if err != nil {
		return nil, err
	}
	return inspectable(public), nil
}
