package structs

import (
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inlay-go/inlay/internal/testkit"
)

func FuzzTag(f *testing.F) {
	for _, seed := range []string{"a,optional,zstd,delta,id(3)", "-,", "'a,''b',list", ",decimal(2:9)",
		",timestamp(microsecond:local)", ",time", ",geography(OGC:CRS84:karney)", ",uint(8)", ",variant", ",int("} {
		f.Add(seed)
	}
	types := []any{0, "", 1.5, []byte{}, [16]byte{}, time.Time{}, time.Second, []*int32{}, map[string]int{}, struct{ X bool }{}}
	f.Fuzz(func(t *testing.T, text string) {
		for _, value := range types {
			field := reflect.StructField{Name: "F", Type: reflect.TypeOf(value), Tag: reflect.StructTag("parquet:" + strconv.Quote(text))}
			rows := reflect.StructOf([]reflect.StructField{field})
			schema, err := SchemaOf(rows)
			if err != nil {
				continue
			}
			root := testkit.Must(rootSite(rows, schema.Fields()))
			if _, err := new(decoderCompiler).present(root); err != nil {
				t.Errorf("%v cannot read its own schema: %v", rows, err)
			}
			if _, err := new(encoderCompiler).present(root); err != nil && !strings.Contains(err.Error(), "does not suit") {
				t.Errorf("%v cannot write its own schema: %v", rows, err)
			}
		}
	})
}

func FuzzColumnName(f *testing.F) {
	for _, seed := range []string{"user_id", "", "-", "a,b", "'q'", "`", "\"\\\n", "数据", "9", "\xff", "\ufeff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if _, err := Source(arrow.NewSchema([]arrow.Field{{Name: name, Type: arrow.PrimitiveTypes.Int8}}, nil)); err != nil {
			t.Fatal(err)
		}
		tags := testkit.Must(strconv.Unquote((&tagOptions{own: []string{"optional"}}).literal(name)))
		if got, err := parseTags(reflect.StructTag(tags)); err != nil || got.name != name || !got.named || got.skip || !got.optional {
			t.Errorf("%s parses as %+v, %v", tags, got, err)
		}
	})
}

func FuzzVariant(f *testing.F) {
	tooPrecise := regexp.MustCompile(`keeps every digit of -?[1-9]\d{38}`)
	f.Add([]byte{1, 0, 0}, []byte("\x28\x04"+strings.Repeat("\x7f", 16)))
	raw := testkit.Must(encodeVariant(reflect.ValueOf(map[string]any{"a": []any{1, nil, true, "text", 2.5, []byte{1}}, "b": time.Unix(1, 2)}), false))
	f.Add(raw.Metadata, raw.Value)
	f.Add([]byte{1, 0, 0}, []byte{3, 2, 0, 0, 1, 0}) // two elements in one place
	f.Fuzz(func(t *testing.T, metadata, value []byte) {
		first, err := rawVariant{metadata, value}.decode()
		if err != nil {
			return
		}
		once, err := encodeVariant(reflect.ValueOf(first), false)
		if err != nil && strings.Contains(err.Error(), "does not fit") {
			return // dates reach further than timestamps
		}
		if err != nil && tooPrecise.MatchString(strings.ReplaceAll(err.Error(), ".", "")) {
			return // 16 bytes hold more digits than a decimal may have, and those are read but not written
		}
		second, err := testkit.Must(once, err).decode()
		if err != nil {
			t.Errorf("%v comes back as %v, %v", first, second, err)
		}
		if third := testkit.Must(testkit.Must(encodeVariant(reflect.ValueOf(second), false)).decode()); fmt.Sprint(second) != fmt.Sprint(third) {
			t.Errorf("%v comes back as %v", second, third)
		}
	})
}
