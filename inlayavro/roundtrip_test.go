package inlayavro_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	gocmp "github.com/google/go-cmp/cmp"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/inlay-go/inlay"
	"github.com/inlay-go/inlay/inlayavro"
	"github.com/inlay-go/inlay/internal/testkit"
)

type record = map[string]any

func equal[T any](t *testing.T, want, got []T) {
	t.Helper()
	if diff := gocmp.Diff(want, got, gocmp.Comparer(func(a, b *big.Rat) bool { return a.Cmp(b) == 0 })); diff != "" {
		t.Fatal(diff)
	}
}

// A shape is an Avro type, its name in a union, and a source of its values.
type shape struct {
	schema, tag string
	draw        func() any
}

type shapes struct {
	*rand.Rand
	named int
}

func (g *shapes) name() string {
	g.named++
	return fmt.Sprint("T", g.named)
}

func (g *shapes) leaf() shape {
	name := g.name()
	logical := func(kind, logical string, draw func() any) shape {
		return shape{fmt.Sprintf(`{"type": %q, "logicalType": %q}`, kind, logical), kind, draw}
	}
	named := func(rest string, draw func() any) shape {
		return shape{`{"name": "` + name + `", ` + rest + `}`, name, draw}
	}
	fixed := func(size int) func() any {
		return func() any { return bytes.Repeat([]byte{byte(g.Int())}, size) }
	}
	cents := func() any { return big.NewRat([]int64{0, -128, 128, -1, g.Int64N(2e9) - 1e9}[g.IntN(5)], 100) }
	unit := []string{"millis", "micros", "nanos"}[g.IntN(3)]
	leaves := []shape{
		{`"boolean"`, "boolean", func() any { return g.IntN(2) == 0 }},
		{`"int"`, "int", func() any { return int32(g.Uint32()) }},
		{`"long"`, "long", func() any { return int64(g.Uint64()) }},
		{`"float"`, "float", func() any { return g.Float32() }},
		{`"double"`, "double", func() any { return g.NormFloat64() }},
		{`"string"`, "string", func() any { return strings.Repeat("ü", g.IntN(10)) }},
		{`"bytes"`, "bytes", func() any { return []byte{0xff, 0}[:g.IntN(3)] }},
		named(`"type": "enum", "symbols": ["A", "B"]`, func() any { return []string{"A", "B"}[g.IntN(2)] }),
		named(`"type": "fixed", "size": 3`, fixed(3)),
		named(`"type": "fixed", "size": 12, "logicalType": "duration"`, func() any { return avro.Duration{Days: g.Uint32()} }),
		named(`"type": "fixed", "size": 16, "logicalType": "uuid"`, func() any { return [16]byte{byte(g.Int()), 15: 1} }),
		named(`"type": "fixed", "size": 30, "logicalType": "decimal", "precision": 50, "scale": 2`, cents),
		{`{"type": "bytes", "logicalType": "decimal", "precision": 10, "scale": 2}`, "bytes", cents},
		logical("string", "uuid", func() any { return fmt.Sprintf("%08x-0000-4000-8000-00000000000a", g.Uint32()) }),
		logical("int", "date", func() any { return g.Int32N(40000) - 20000 }),
		logical("int", "time-millis", func() any { return time.Duration(g.IntN(86400e3)) * time.Millisecond }),
		logical("long", "time-micros", func() any { return time.Duration(g.Int64N(86400e6)) * time.Microsecond }),
		logical("long", "timestamp-"+unit, func() any { return int64(int32(g.Uint32())) }),
		logical("long", "local-timestamp-"+unit, func() any { return int64(int32(g.Uint32())) }),
	}
	return leaves[g.IntN(len(leaves))]
}

func (g *shapes) record(fields, depth int) shape {
	var members []shape
	var texts []string
	for i := range fields {
		members = append(members, g.shape(depth, true))
		texts = append(texts, fmt.Sprintf(`{"name": "f%d", "type": %s}`, i, members[i].schema))
	}
	name := g.name()
	return shape{fmt.Sprintf(`{"type": "record", "name": %q, "fields": [%s]}`, name, strings.Join(texts, ", ")), name, func() any {
		value := record{}
		for i, member := range members {
			value[fmt.Sprint("f", i)] = member.draw()
		}
		return value
	}}
}

func (g *shapes) union(depth int) shape {
	var branches []shape
	var texts []string
	for taken, count := map[string]bool{}, 1+g.IntN(4); len(branches) < count; {
		branch := shape{`"null"`, "null", nil}
		if g.IntN(2) == 0 {
			branch = g.shape(depth, false)
		}
		if !taken[branch.tag] {
			taken[branch.tag], branches, texts = true, append(branches, branch), append(texts, branch.schema)
		}
	}
	return shape{"[" + strings.Join(texts, ", ") + "]", "", func() any {
		if branch := branches[g.IntN(len(branches))]; branch.draw != nil {
			return record{branch.tag: branch.draw()}
		}
		return nil
	}}
}

func (g *shapes) shape(depth int, orUnion bool) shape {
	switch kind := g.IntN(7); {
	case depth > 0 && kind == 0:
		return g.record(g.IntN(3), depth-1)
	case depth > 0 && kind == 1:
		item := g.shape(depth-1, true)
		return shape{`{"type": "array", "items": ` + item.schema + `}`, "array", func() any {
			return []any{item.draw(), item.draw(), item.draw()}[:g.IntN(4)]
		}}
	case depth > 0 && kind == 2:
		item := g.shape(depth-1, true)
		return shape{`{"type": "map", "values": ` + item.schema + `}`, "map", func() any {
			return []record{{}, {"": item.draw(), "k": item.draw()}}[g.IntN(2)]
		}}
	case depth > 0 && kind <= 4 && orUnion:
		return g.union(depth - 1)
	}
	return g.leaf()
}

// randomRecords returns a schema and records of it, in the form that the Avro library decodes to.
func randomRecords(seed uint64) (*avro.Schema, []record) {
	g := &shapes{Rand: rand.New(rand.NewPCG(seed, 0))}
	root := g.record(1+g.IntN(5), 3)
	schema, records := avro.MustParse(root.schema), make([]record, 1+g.IntN(20))
	for i := range records {
		testkit.Must(schema.Decode(testkit.Must(schema.Encode(root.draw())), &records[i], avro.TaggedUnions()))
	}
	return schema, records
}

func TestRandomRecordsRoundTrip(t *testing.T) {
	for seed := range uint64(150) {
		schema, records := randomRecords(seed)
		model := testkit.Must(inlayavro.New[record](schema, inlayavro.ValueOptions(avro.TaggedUnions())))
		var stored bytes.Buffer
		if err := model.Write(&stored, func(yield func(record, error) bool) {
			for i := 0; i < len(records) && yield(records[i], nil); i++ {
			}
		}); err != nil {
			t.Fatalf("%s: %v", schema, err)
		}
		var got []record
		for value, err := range model.Rows(t.Context(), testkit.Must(inlay.NewFile(bytes.NewReader(stored.Bytes()), int64(stored.Len())))) {
			got = append(got, testkit.Must(value, err))
		}
		equal(t, records, got)
	}
}

type batchWriter interface {
	Write(arrow.RecordBatch) error
	Close() error
}

func pour(t *testing.T, to batchWriter, batches func(func(arrow.RecordBatch, error) bool)) {
	t.Helper()
	for batch, err := range batches {
		if err := to.Write(testkit.Must(batch, err)); err != nil {
			t.Fatal(err)
		}
	}
	if err := to.Close(); err != nil {
		t.Fatal(err)
	}
}

// The Avro library writes the first container and reads the last.
func TestContainersSurviveParquet(t *testing.T) {
	for seed := range uint64(100) {
		schema, records := randomRecords(1000 + seed)
		var first, parquet, last bytes.Buffer
		codec := []ocf.Codec{nil, ocf.SnappyCodec(), ocf.DeflateCodec(1), ocf.MustZstdCodec(nil, nil)}[seed%4]
		source := testkit.Must(ocf.NewWriter(&first, schema, ocf.WithCodec(codec), ocf.WithBlockCount(7)))
		for _, value := range records {
			testkit.Must(0, source.Encode(value))
		}
		testkit.Must(0, source.Close())

		reader := testkit.Must(inlayavro.NewContainerReader(&first))
		pour(t, testkit.Must(inlay.NewWriter(&parquet, reader.Schema())), reader.Batches(t.Context()))
		testkit.Must(0, reader.Close())
		file := testkit.Must(inlay.NewFile(bytes.NewReader(parquet.Bytes()), int64(parquet.Len())))
		name := []string{"null", "snappy", "deflate", "zstandard"}[seed/4%4]
		pour(t, testkit.Must(inlayavro.NewContainerWriter(&last, file.Schema(), inlayavro.Codec(name))), file.Scan(t.Context()))

		result := testkit.Must(ocf.NewReader(&last, ocf.WithDecodeOpts(avro.TaggedUnions())))
		equal(t, []string{schema.String(), name}, []string{result.Schema().String(), cmp.Or(string(result.Metadata()["avro.codec"]), "null")})
		var got []record
		for {
			var value record
			if err := result.Decode(&value); errors.Is(err, io.EOF) {
				break
			} else {
				got = append(got, testkit.Must(value, err))
			}
		}
		equal(t, records, got)
	}
}
