package stream

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/inlay-go/inlay/internal/fault"
)

// IsArrowFile reports whether head starts Arrow's IPC file format, also known as Feather.
func IsArrowFile(head []byte) bool { return bytes.HasPrefix(head, ipc.Magic) }

// IsArrowStream reports whether head starts Arrow's IPC stream format.
func IsArrowStream(head []byte) bool { return bytes.HasPrefix(head, []byte("\xff\xff\xff\xff")) }

type arrowSource struct {
	name   string
	schema *arrow.Schema
	read   func() (arrow.RecordBatch, error) // valid until the next call; io.EOF at the end
	close  func() error
}

// OpenArrowStream reads the IPC stream format. A message of more than maxMessage bytes is refused.
func OpenArrowStream(name string, r io.Reader, maxMessage int64) (Source, error) {
	reader, err := ipc.NewReader(bufio.NewReader(r), ipc.WithBodySizeLimit(maxMessage), ipc.WithEnsureNativeEndian(true))
	if err != nil {
		return nil, damaged(name, err)
	}
	return &arrowSource{name, reader.Schema(), reader.Read, func() error { reader.Release(); return nil }}, nil
}

// OpenArrowFile reads the IPC file format.
func OpenArrowFile(name string, r io.ReaderAt, size int64) (Source, error) {
	reader, err := ipc.NewFileReader(io.NewSectionReader(r, 0, size), ipc.WithBodySizeLimit(size), ipc.WithEnsureNativeEndian(true))
	if err != nil {
		return nil, damaged(name, err)
	}
	return &arrowSource{name, reader.Schema(), reader.Read, reader.Close}, nil
}

func damaged(name string, err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fault.InFile(fault.Corrupt("the Arrow data ends early"), name)
	}
	return fault.InFile(fault.Corrupt("%w", err), name)
}

func (s *arrowSource) Schema() *arrow.Schema { return s.schema }
func (s *arrowSource) Close() error          { return s.close() }

func (s *arrowSource) Batches(ctx context.Context) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		for ctx.Err() == nil {
			batch, err := s.read()
			if err == io.EOF { //nolint:errorlint // a wrapped one comes from the middle of a message
				return
			}
			if err == nil {
				err = array.ValidateRecordFull(batch)
			}
			if err != nil {
				yield(nil, damaged(s.name, err))
				return
			}
			if !yield(batch, nil) {
				return
			}
		}
		yield(nil, ctx.Err())
	}
}
