package inlaythrift

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
)

// unnamed is what a generated enum's String gives for a number without a name.
const unnamed = "<UNSET>"

func encode(to *sink, v reflect.Value) error {
	for v.Kind() == reflect.Pointer {
		if v.IsNil() {
			return to.Null()
		}
		v = v.Elem()
	}
	if to.Nullable && canBeNil(v.Kind()) && v.IsNil() {
		return to.Null()
	}
	switch v.Kind() {
	case reflect.Struct:
		return encodeStruct(to, v)
	case reflect.Map:
		return encodeMap(to, v)
	case reflect.Slice:
		if to.Type == arrow.BinaryTypes.Binary {
			return to.Bytes(v.Bytes())
		}
		err := to.Begin()
		for i := 0; err == nil && i < v.Len(); i++ {
			err = encode(to.Children[0], v.Index(i))
		}
		to.End()
		return err
	case reflect.Array:
		uuid := v.Convert(reflect.TypeFor[[16]byte]()).Interface().([16]byte)
		return to.Bytes(uuid[:])
	case reflect.Bool:
		return to.Bool(v.Bool())
	case reflect.Float64:
		return to.Float64(v.Float())
	case reflect.String:
		return to.Text(v.String())
	}
	if to.Of.enum == nil {
		return to.Int(v.Int())
	}
	if name := v.Interface().(fmt.Stringer).String(); name != unnamed {
		return to.Text(name)
	}
	return to.Text(strconv.FormatInt(v.Int(), 10))
}

func encodeStruct(to *sink, v reflect.Value) error {
	if to.Of.countSet.IsValid() {
		if set := to.Of.countSet.Call([]reflect.Value{v.Addr()})[0].Int(); set != 1 {
			return to.Errorf("a union must have one field set, and this %s has %d", v.Type().Name(), set)
		}
	}
	err := to.Begin()
	for i := 0; err == nil && i < len(to.Children); i++ {
		err = encode(to.Children[i], v.Field(to.Children[i].Of.index))
	}
	return err
}

// encodeMap writes entries in the order of their keys, if those have one, so that equal values give equal files.
func encodeMap(to *sink, v reflect.Value) error {
	entries := make([][2]reflect.Value, 0, v.Len())
	for key, value := range v.Seq2() {
		entries = append(entries, [2]reflect.Value{key, value})
	}
	slices.SortFunc(entries, func(a, b [2]reflect.Value) int {
		switch {
		case a[0].CanInt():
			return cmp.Compare(a[0].Int(), b[0].Int())
		case a[0].CanFloat():
			return cmp.Compare(a[0].Float(), b[0].Float())
		case a[0].Kind() == reflect.String:
			return cmp.Compare(a[0].String(), b[0].String())
		}
		return 0
	})
	err := to.Begin()
	for i := 0; err == nil && i < len(entries); i++ {
		err = cmp.Or(encode(to.Children[0], entries[i][0]), encode(to.Children[1], entries[i][1]))
	}
	to.End()
	return err
}
