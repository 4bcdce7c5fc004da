package kubeapi

import (
	"reflect"
	"strings"
)

// Scratch lists the slices of an item whose memory can be reused for the next item, because the trimmed object never refers to them. Without reuse,
// the generated decoders grow each slice from empty, one element at a time.
//
// Each entry is an index for reflect.Value.FieldByIndex.
type Scratch [][]int

// ScratchOf takes paths of Go field names, such as Spec.Containers. It panics if the type has no such field.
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

// reuse moves the memory of the listed slices from a used item to an empty item.
func (s Scratch) reuse(used, empty reflect.Value) {
	for _, index := range s {
		slice := empty.FieldByIndex(index)
		slice.Set(used.FieldByIndex(index))
		slice.SetLen(0)
	}
}
