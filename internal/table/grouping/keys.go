package grouping

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inlay-go/inlay/internal/engine/order"
	"github.com/inlay-go/inlay/internal/parquet/schema"
	"github.com/inlay-go/inlay/internal/table/leaves"
)

// A key is a leaf that rows are grouped by.
type key struct {
	leaf leaves.Leaf
	name string       // of its column in the result
	form order.Column // spells its values in normalized keys
}

// Keys are the keys of a count, bound to a schema.
type Keys []key

func (k Keys) String() string {
	names := make([]string, len(k))
	for i := range k {
		names[i] = k[i].name
	}
	return strings.Join(names, ", ")
}

// Bind finds the leaves at some paths. Under totalOrder floats are told apart by their bits.
// Otherwise all NaNs are one group, and so are both zeros.
func Bind(rows *arrow.Schema, paths []string, totalOrder bool) (Keys, error) {
	if len(paths) == 0 {
		return nil, errors.New("a count by group needs at least one key")
	}
	root, all := schema.Describe(rows).Root, leaves.Of(rows)
	var keys Keys
	for _, path := range paths {
		bound, err := bind(root, all, path, totalOrder)
		if err == nil && keys.hasName(bound.name) {
			err = errors.New("it is among the keys twice, or its column would have the name of another key's")
		}
		if err != nil {
			return nil, fmt.Errorf("cannot count by %s: %w", path, err)
		}
		keys = append(keys, bound)
	}
	return keys, nil
}

func bind(root *schema.Field, all []leaves.Leaf, path string, totalOrder bool) (key, error) {
	names, err := namesOf(root, path)
	if err != nil {
		return key{}, err
	}
	at := slices.IndexFunc(all, func(leaf leaves.Leaf) bool {
		return len(leaf.Names) >= len(names) && slices.Equal(leaf.Names[:len(names)], names)
	})
	if at < 0 || all[at].Repeated {
		return key{}, errors.New("a key has one value in each row, so it cannot be or lie in a list, a map or a union")
	}
	k := key{leaf: all[at], name: all[at].Path()}
	if len(k.leaf.Names) > len(names) {
		return key{}, fmt.Errorf("it is a struct; name its fields, such as %s", k.name)
	}
	if _, isNested := k.leaf.Field.Type.(arrow.NestedType); isNested {
		return key{}, errors.New("it has no fields, and so no values")
	}
	if len(names) == 1 {
		k.name = names[0]
	}

	// Values without an order still are equal or not, and go by their bytes.
	field := k.leaf.Field
	field.Name = "key"
	if k.leaf.Class == leaves.Bytes && k.leaf.Width > 0 {
		field = arrow.Field{Name: field.Name, Type: &arrow.FixedSizeBinaryType{ByteWidth: k.leaf.Width}}
	} else if k.leaf.Class == leaves.Bytes {
		field = arrow.Field{Name: field.Name, Type: arrow.BinaryTypes.Binary}
	}
	forms, err := order.Bind(arrow.NewSchema([]arrow.Field{field}, nil), []order.Key{{Path: field.Name, TotalOrder: totalOrder}})
	if err != nil {
		return key{}, err
	}
	k.form = forms[0]
	return k, nil
}

// namesOf returns the names on the way to a field that exists.
func namesOf(root *schema.Field, path string) ([]string, error) {
	_, err := root.Find(path)
	if err == nil {
		return schema.ParsePath(path)
	}
	// A selected path inside a Variant is a column with the whole path as its name.
	_, missing := root.Child(path)
	if missing == nil && strings.Contains(path, ":") {
		return []string{path}, nil
	}
	return nil, err
}

// Renamed returns what the fields at some paths of one schema are called in another, which has them in the same places.
func Renamed(before, after *arrow.Schema, paths []string) ([]string, error) {
	root := schema.Describe(before).Root
	var renamed []string
	for _, path := range paths {
		names, err := namesOf(root, path)
		if err != nil {
			return nil, fmt.Errorf("cannot count by %s: %w", path, err)
		}
		old, edited := before.Fields(), after.Fields()
		for i, name := range names {
			at := slices.IndexFunc(old, func(field arrow.Field) bool { return field.Name == name })
			if at < 0 || at >= len(edited) {
				break // the rest lies in no struct, which Bind refuses
			}
			names[i] = edited[at].Name
			old, edited = structFields(old[at]), structFields(edited[at])
		}
		renamed = append(renamed, schema.FormatPath(names))
	}
	return renamed, nil
}

func structFields(field arrow.Field) []arrow.Field {
	if kind, ok := schema.ValueType(field.Type).(*arrow.StructType); ok {
		return kind.Fields()
	}
	return nil
}

func (k Keys) hasName(name string) bool {
	return slices.ContainsFunc(k, func(other key) bool { return other.name == name })
}

// Schema returns the columns of the result: the keys, and then the count. That gives way to a key named count.
func (k Keys) Schema() *arrow.Schema {
	var fields []arrow.Field
	for i := range k {
		field := k[i].leaf.Field
		field.Name = k[i].name
		fields = append(fields, field)
	}
	name := "count"
	for n := 1; k.hasName(name); n++ {
		name = "count_" + strconv.Itoa(n)
	}
	return arrow.NewSchema(append(fields, arrow.Field{Name: name, Type: arrow.PrimitiveTypes.Int64}), nil)
}
