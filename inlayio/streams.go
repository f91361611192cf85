package inlayio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inlay-go/inlay"
	"github.com/inlay-go/inlay/inlayavro"
	"github.com/inlay-go/inlay/internal/base/fault"
	"github.com/inlay-go/inlay/internal/storage/input"
	"github.com/inlay-go/inlay/internal/table/stream"
	"github.com/inlay-go/inlay/internal/text/ingest"
	"github.com/inlay-go/inlay/internal/text/textfile"
)

// streamTable reads the files in turn, each from front to back. The table owns them, unless this fails.
func (c *config) streamTable(ctx context.Context, files []*input.File, formats []Format) (*Table, error) {
	c.progress.files.Store(&files)
	// A guess cannot be taken back once it has been united with the schemas of other inputs.
	c.tentative = c.tentative && len(files) == 1

	table := &Table{ctx: ctx}
	var parts []stream.Part
	for start := 0; start < len(files); {
		// Neighbouring text files of one format are read as one, so that their types are inferred together.
		format := formats[start]
		end := start + 1
		for format.IsText() && end < len(files) && formats[end] == format {
			end++
		}
		source, err := c.openStream(ctx, format, files[start:end])
		if err == nil && !format.IsText() {
			source, err = c.withVariants(source, files[start].Name)
		}
		if err != nil {
			closeParts(parts)
			return nil, err
		}
		if text, ok := source.(textSource); ok && text.schemaGiven {
			table.schemaGiven = true
		}
		name := files[start].Name
		if others := end - start - 1; others > 0 {
			name = fmt.Sprintf("%s and %d more", name, others)
		}
		parts = append(parts, stream.Part{Name: name, Source: source})
		start = end
	}

	whole, err := stream.Concat(parts)
	if err != nil {
		closeParts(parts)
		return nil, err
	}
	if text, ok := whole.(textSource); ok {
		table.text = text.Source
	}
	table.rows = newStreamScanner(parts[0].Name, whole)
	table.close = func() error {
		err := whole.Close()
		return errors.Join(err, input.CloseAll(files))
	}
	return table, nil
}

func closeParts(parts []stream.Part) {
	for _, part := range parts {
		part.Close()
	}
}

// openStream takes several files only if they are text.
func (c *config) openStream(ctx context.Context, format Format, files []*input.File) (stream.Source, error) {
	if err := c.offer(format); err != nil {
		return nil, err
	}
	file := files[0]
	switch format {
	case CSV:
		return c.openText(ctx, files, textfile.ForCSV(c.csvInput))
	case JSON:
		return c.openText(ctx, files, c.jsonSettings())
	case ArrowStream:
		return stream.OpenArrowStream(file.Name, file.Reader())
	case ArrowFile:
		return openArrow(file)
	case Avro:
		return c.openAvro(file)
	}
	opened, err := c.parquetFrom(file, io.NopCloser(nil))
	if err != nil {
		return nil, err
	}
	return parquetSource{opened}, nil
}

// parquetSource reads a Parquet file from front to back, as one among inputs of several formats.
type parquetSource struct{ *inlay.File }

func (s parquetSource) Batches(ctx context.Context) iter.Seq2[arrow.RecordBatch, error] {
	return s.Scan(ctx, inlay.ReuseBuffers())
}

func openArrow(file *input.File) (stream.Source, error) {
	if stream.IsArrowStream(file.Head) {
		return stream.OpenArrowStream(file.Name, file.Reader())
	}
	if !stream.IsArrowFile(file.Head) {
		return nil, fault.InFile(errors.New("not in Arrow's IPC file or stream format"), file.Name)
	}
	r, size, err := file.Seekable()
	if err != nil {
		return nil, err
	}
	return stream.OpenArrowFile(file.Name, r, size)
}

func (c *config) openAvro(file *input.File) (stream.Source, error) {
	options := slices.Concat([]inlayavro.Option{inlayavro.MaxMapDepth(math.MaxInt)}, c.avro)
	reader, err := inlayavro.NewContainerReader(file.Reader(), options...)
	if err != nil {
		return nil, fault.InFile(err, file.Name)
	}
	return avroSource{reader, file.Name}, nil
}

// avroSource adds the file's name to errors.
type avroSource struct {
	*inlayavro.ContainerReader
	name string
}

func (s avroSource) Batches(ctx context.Context) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		for batch, err := range s.ContainerReader.Batches(ctx) {
			if !yield(batch, fault.InFile(err, s.name)) {
				return
			}
		}
	}
}

func (c *config) openText(ctx context.Context, files []*input.File, settings *textfile.Settings) (stream.Source, error) {
	settings.Tentative = c.tentative
	source, err := textfile.Open(ctx, files, settings)
	if err != nil {
		return nil, err
	}
	return textSource{Source: source, notes: c.notes, schemaGiven: settings.Schema != nil}, nil
}

// textSource says what was guessed when it closes, as only then all is known.
type textSource struct {
	*ingest.Source
	notes       fault.Notes
	schemaGiven bool
}

func (s textSource) Close() error {
	if guesses := s.Guesses(); guesses != "" {
		s.notes.Printf("%s", guesses)
	}
	return s.Source.Close()
}
