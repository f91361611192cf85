package structs

import (
	"encoding"
	"reflect"
	"strings"
	"time"
	"unsafe"
)

var (
	timeType     = reflect.TypeFor[time.Time]()
	durationType = reflect.TypeFor[time.Duration]()

	textMarshaler     = reflect.TypeFor[encoding.TextMarshaler]()
	textUnmarshaler   = reflect.TypeFor[encoding.TextUnmarshaler]()
	binaryMarshaler   = reflect.TypeFor[encoding.BinaryMarshaler]()
	binaryUnmarshaler = reflect.TypeFor[encoding.BinaryUnmarshaler]()
)

// sliceHeader is the layout of every slice.
type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

// nowhere is where empty slices point: a pointer to the end of a slab would be one into its neighbour.
var nowhere = unsafe.Pointer(new(uint64))

// newSlab allocates n zero values of a slice type's element.
func newSlab(slice reflect.Type, n int) unsafe.Pointer {
	return reflect.MakeSlice(slice, n, n).UnsafePointer()
}

func isSigned(t reflect.Type) bool   { return t.Kind() >= reflect.Int && t.Kind() <= reflect.Int64 }
func isUnsigned(t reflect.Type) bool { return t.Kind() >= reflect.Uint && t.Kind() <= reflect.Uintptr }
func isInteger(t reflect.Type) bool  { return isSigned(t) || isUnsigned(t) }
func isFloat(t reflect.Type) bool    { return t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64 }
func isAny(t reflect.Type) bool      { return t.Kind() == reflect.Interface && t.NumMethod() == 0 }

func isSequence(t reflect.Type) bool { return t.Kind() == reflect.Slice || t.Kind() == reflect.Array }

func isByteSlice(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

func isByteArray(t reflect.Type) bool {
	return t.Kind() == reflect.Array && t.Elem().Kind() == reflect.Uint8
}

func isStringOrBytes(t reflect.Type) bool { return t.Kind() == reflect.String || isByteSlice(t) }

// isUUID recognises the UUID types of other packages without importing them.
func isUUID(t reflect.Type) bool { return isByteArray(t) && t.Len() == 16 && t.Name() == "UUID" }

// isSet reports whether t is a map whose values hold nothing.
func isSet(t reflect.Type) bool {
	return t.Kind() == reflect.Map && t.Elem().Kind() == reflect.Struct && t.Elem().NumField() == 0
}

// isRecord reports whether t is a map that can stand for a struct.
func isRecord(t reflect.Type) bool {
	return t.Kind() == reflect.Map && t.Key().Kind() == reflect.String
}

// isTime reports whether t is laid out as a time.Time and means one.
func isTime(t reflect.Type) bool {
	return t.Kind() == reflect.Struct &&
		(t.ConvertibleTo(timeType) || t.NumField() == 1 && t.Field(0).Anonymous && isTime(t.Field(0).Type))
}

// isInt96 recognises parquet-go's deprecated.Int96.
func isInt96(t reflect.Type) bool {
	return t.Name() == "Int96" && strings.HasSuffix(t.PkgPath(), "parquet-go/deprecated") &&
		t.ConvertibleTo(reflect.TypeFor[int96]())
}

// isInterval reports whether t is laid out as an INTERVAL is: months, days and milliseconds.
func isInterval(t reflect.Type) bool {
	return t.ConvertibleTo(reflect.TypeFor[struct{ Months, Days, Milliseconds uint32 }]()) && t.Kind() == reflect.Struct
}

// isSQLNull reports whether t is one of database/sql's pairs of a value and Valid.
func isSQLNull(t reflect.Type) bool {
	return t.PkgPath() == "database/sql" && t.Kind() == reflect.Struct && t.NumField() == 2 && t.Field(1).Name == "Valid"
}

// isNilable reports whether nil is a value of t.
func isNilable(t reflect.Type) bool {
	kind := t.Kind()
	return kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map || kind == reflect.Interface
}

// implements reports whether a pointer to t has a marshaling method that speaks for all of t.
// One that a struct may have got from an embedded field would lose the fields beside it.
func implements(t, methods reflect.Type) bool {
	if !reflect.PointerTo(t).Implements(methods) {
		return false
	}
	promoted, fields := false, 0
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		f := t.Field(i)
		if f.IsExported() || f.Anonymous {
			fields++
		}
		promoted = promoted || f.Anonymous && (f.Type.Implements(methods) || reflect.PointerTo(f.Type).Implements(methods))
	}
	return !promoted || fields == 1
}

// methodsAt returns the value at p as an interface that a pointer to t implements.
func methodsAt[I any](t reflect.Type, p unsafe.Pointer) I {
	methods, _ := reflect.TypeAssert[I](reflect.NewAt(t, p))
	return methods
}

// typeName spells a type for a message, without the fields of unnamed structs.
func typeName(t reflect.Type) string {
	name := t.String()
	if before, _, found := strings.Cut(name, "struct { "); found {
		return before + "struct{...}"
	}
	return name
}
