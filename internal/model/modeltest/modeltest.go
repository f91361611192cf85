// Package modeltest holds what the adapters' tests share.
package modeltest

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inlay-go/inlay"
)

// Model is the part of the adapters' common API that deals with files.
type Model[T any] interface {
	ReadFile(ctx context.Context, name string, options ...inlay.ScanOption) ([]T, error)
	WriteFile(name string, values []T, options ...inlay.WriteOption) error
}

// Must returns the value, and panics on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Store writes values to a temporary file and returns its name.
func Store[T any](t testing.TB, m Model[T], values ...T) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "rows.parquet")
	if err := m.WriteFile(name, values); err != nil {
		t.Fatal(err)
	}
	return name
}

// Load reads a file.
func Load[T any](t testing.TB, m Model[T], name string, options ...inlay.ScanOption) []T {
	t.Helper()
	values, err := m.ReadFile(t.Context(), name, options...)
	if err != nil {
		t.Fatal(err)
	}
	return values
}

// Column returns a nullable field.
func Column(name string, kind arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: kind, Nullable: true}
}

// Batch parses a JSON array of rows.
func Batch(t testing.TB, rows string, columns ...arrow.Field) arrow.RecordBatch {
	t.Helper()
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema(columns, nil), strings.NewReader(rows))
	if err != nil {
		t.Fatal(err)
	}
	return batch
}

// Fails checks that an error has the given words.
func Fails(t testing.TB, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got error %v, want one with %q", err, words)
	}
}
