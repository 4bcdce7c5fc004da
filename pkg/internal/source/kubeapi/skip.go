package kubeapi

import (
	"encoding/binary"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// Skips names the fields of a protobuf message that are not worth decoding. Most of an object is dropped as soon as
// it is trimmed, and the generated decoders would first allocate all of it. JSON is always decoded whole.
//
// A nil value skips the whole field. Any other value lists the fields to skip within that field.
type Skips map[protowire.Number]Skips

// SkipsOf takes paths of Go field names, such as Spec.Containers.Env. It panics if the type has no such field.
func SkipsOf[Item any](paths ...string) Skips {
	skips := Skips{}
	for _, path := range paths {
		skips.add(reflect.TypeFor[Item](), path)
	}
	return skips
}

func (s Skips) add(message reflect.Type, path string) {
	for message.Kind() != reflect.Struct {
		message = message.Elem()
	}
	name, rest, nested := strings.Cut(path, ".")
	field := fieldOf(message, name)
	number := numberOf(field)
	if !nested {
		s[number] = nil
		return
	}
	if s[number] == nil {
		s[number] = Skips{}
	}
	s[number].add(field.Type, rest)
}

// fieldOf returns the named field. It panics on a promoted field, because an embedded struct is a separate protobuf message.
func fieldOf(message reflect.Type, name string) reflect.StructField {
	field, found := message.FieldByName(name)
	if !found || len(field.Index) > 1 {
		panic(message.Name() + " has no field " + name)
	}
	return field
}

// numberOf reads a tag such as protobuf:"bytes,7,rep,name=env".
func numberOf(field reflect.StructField) protowire.Number {
	parts := strings.Split(field.Tag.Get("protobuf"), ",")
	number, err := strconv.ParseInt(parts[1], 10, 32)
	if err != nil {
		panic(err)
	}
	return protowire.Number(number)
}

// appendRest appends the message without the skipped fields.
func (s Skips) appendRest(kept, message []byte) ([]byte, error) {
	for len(message) > 0 {
		number, wireType, length := protowire.ConsumeField(message)
		if length < 0 {
			return nil, protowire.ParseError(length)
		}
		field := message[:length]
		message = message[length:]

		within, named := s[number]
		switch {
		case !named || wireType != protowire.BytesType:
			kept = append(kept, field...)
		case within != nil:
			var err error
			kept, err = within.appendField(kept, field)
			if err != nil {
				return nil, err
			}
		}
	}
	return kept, nil
}

// appendField appends a length-delimited field, without the skipped fields inside it.
func (s Skips) appendField(kept, field []byte) ([]byte, error) {
	_, _, tagLength := protowire.ConsumeTag(field)
	content, _ := protowire.ConsumeBytes(field[tagLength:])
	kept = append(kept, field[:tagLength]...)
	start := len(kept)
	kept, err := s.appendRest(kept, content)
	if err != nil {
		return nil, err
	}
	var space [binary.MaxVarintLen64]byte
	length := protowire.AppendVarint(space[:0], uint64(len(kept)-start))
	return slices.Insert(kept, start, length...), nil
}
