package schema

import (
	"encoding/base64"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inlay-go/inlay/internal/format"
)

// Members of the Type union in Arrow's Schema.fbs.
const (
	hintDecimal       = 7
	hintTimestamp     = 10
	hintFixedSizeList = 16
	hintMap           = 17
	hintDuration      = 18
	hintLargeBinary   = 19
	hintLargeString   = 20
	hintLargeList     = 21
	hintBinaryView    = 23
	hintStringView    = 24
	hintListView      = 25
	hintLargeListView = 26
)

// Fields of the tables Message, Schema and Field there.
const (
	messageHeader   = 2
	schemaFields    = 1
	fieldTypeKind   = 2
	fieldType       = 3
	fieldDictionary = 4
	fieldChildren   = 5
	fieldMetadata   = 6
)

// maxHintedMetadata bounds a field's entries, which a hostile file could share among all its fields.
const maxHintedMetadata = 256

// applyHints refines types by an ARROW:schema entry. Parquet's own types are right without
// it, so a part that is damaged or does not match them is passed over.
func applyHints(root *Field, encoded string) {
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	message := strings.TrimPrefix(string(decoded), "\xff\xff\xff\xff")
	if err != nil || len(message) < 4 {
		return
	}
	hintChildren(root, table{data: message[4:]}.follow(0).table(messageHeader), schemaFields)
}

func hintChildren(f *Field, parent table, field int) bool {
	start, count := parent.vector(field, 4)
	if count != len(f.Children) {
		return false
	}
	for i, child := range f.Children {
		child.hint(parent.follow(start + 4*i))
	}
	return true
}

func (f *Field) hint(hint table) {
	kind, parameters := hint.scalar(fieldTypeKind, 1, 0), hint.table(fieldType)
	if !hintChildren(f, hint, fieldChildren) {
		return
	}
	var refined arrow.DataType
	switch dictionary := hint.table(fieldDictionary); {
	case f.Kind != Leaf:
		refined = hintedFlavour(f.Kind, kind, parameters)
	case dictionary.at != 0:
		refined = hintedDictionary(f, dictionary)
	default:
		refined = hintedLeaf(f, kind, parameters)
	}
	if refined != nil {
		f.Type = refined
	}
	start, count := hint.vector(fieldMetadata, 4)
	for i := range min(count, maxHintedMetadata) {
		entry := hint.follow(start + 4*i)
		// These two come from the Parquet schema alone, so that they cannot contradict it.
		if key := entry.string(0); key != FieldIDKey && key != AnnotationKey {
			f.setMetadata(key, entry.string(1))
		}
	}
	if name, _ := f.Metadata.GetValue(ExtensionNameKey); name == "arrow.uuid" && f.Type.ID() != arrow.FIXED_SIZE_BINARY {
		f.dropMetadata(ExtensionNameKey, ExtensionMetadataKey)
	}
}

// hintedFlavour returns a placeholder whose children retype fills in.
func hintedFlavour(structure Kind, kind int, parameters table) arrow.DataType {
	switch size := int32(parameters.scalar(0, 4, 0)); {
	case structure == Map && kind == hintMap:
		flavour := arrow.MapOf(arrow.Null, arrow.Null)
		flavour.KeysSorted = parameters.scalar(0, 1, 0) != 0
		return flavour
	case structure != List:
	case kind == hintLargeList:
		return arrow.LargeListOf(arrow.Null)
	case kind == hintListView:
		return arrow.ListViewOf(arrow.Null)
	case kind == hintLargeListView:
		return arrow.LargeListViewOf(arrow.Null)
	case kind == hintFixedSizeList && size > 0:
		return arrow.FixedSizeListOf(size, arrow.Null)
	}
	return nil
}

func hintedDictionary(f *Field, dictionary table) arrow.DataType {
	index := arrow.PrimitiveTypes.Int32
	if stated := dictionary.table(1); stated.at != 0 {
		index = arrowInteger(stated.scalar(0, 4, 0), stated.scalar(1, 1, 0) != 0)
	}
	if index == nil || !arrow.IsBaseBinary(f.Type.ID()) || f.Node.Logical.Kind == format.JSON {
		return nil
	}
	return &arrow.DictionaryType{IndexType: index, ValueType: f.Type, Ordered: dictionary.scalar(2, 1, 0) != 0}
}

func hintedLeaf(f *Field, kind int, parameters table) arrow.DataType {
	switch stored := f.Type.(type) {
	case *arrow.StringType:
		return map[int]arrow.DataType{
			hintLargeString: arrow.BinaryTypes.LargeString, hintStringView: arrow.BinaryTypes.StringView}[kind]
	case *arrow.BinaryType:
		return map[int]arrow.DataType{
			hintLargeBinary: arrow.BinaryTypes.LargeBinary, hintBinaryView: arrow.BinaryTypes.BinaryView}[kind]
	case *arrow.Int64Type:
		unit := arrow.TimeUnit(parameters.scalar(0, 2, int(arrow.Millisecond)))
		if kind == hintDuration && unit <= arrow.Nanosecond {
			return &arrow.DurationType{Unit: unit}
		}
	case *arrow.TimestampType:
		if zone := parameters.string(1); kind == hintTimestamp && zone != "" && stored.TimeZone != "" {
			return &arrow.TimestampType{Unit: stored.Unit, TimeZone: zone}
		}
	case *arrow.Decimal128Type:
		if kind == hintDecimal {
			return hintedDecimal(stored.Precision, stored.Scale, parameters.scalar(2, 4, 128))
		}
	}
	return nil
}

func hintedDecimal(precision, scale int32, bits int) arrow.DataType {
	switch {
	case bits == 32 && precision <= 9:
		return &arrow.Decimal32Type{Precision: precision, Scale: scale}
	case bits == 64 && precision <= 18:
		return &arrow.Decimal64Type{Precision: precision, Scale: scale}
	case bits == 256:
		return &arrow.Decimal256Type{Precision: precision, Scale: scale}
	}
	return nil
}
