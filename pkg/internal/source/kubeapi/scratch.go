package kubeapi

import (
	"reflect"
	"strings"
)

// Scratch names the slices of an item that its trimmed form never refers to, so that the next item may be decoded
// into the same space. The generated decoders grow each slice from nothing, one element at a time.
//
// Each entry is an index for reflect.Value.FieldByIndex.
type Scratch [][]int

// ScratchOf takes paths of Go field names, such as Spec.Containers. It panics on one that the type does not have.
func ScratchOf[Item any](paths ...string) Scratch {
	scratch := make(Scratch, len(paths))
	for i, path := range paths {
		within := reflect.TypeFor[Item]()
		for name := range strings.SplitSeq(path, ".") {
			field := fieldOf(within, name)
			scratch[i] = append(scratch[i], field.Index...)
			within = field.Type
		}
	}
	return scratch
}

// lend gives an empty item the space of a used one.
func (s Scratch) lend(used, empty reflect.Value) {
	for _, index := range s {
		slice := empty.FieldByIndex(index)
		slice.Set(used.FieldByIndex(index))
		slice.SetLen(0)
	}
}
