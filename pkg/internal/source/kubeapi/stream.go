package kubeapi

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

const streamBufferBytes = 32 << 10

// The protobuf field numbers of every list.
const (
	listMetadata protowire.Number = 1
	listItems    protowire.Number = 2
)

// eachProtobufItem visits the encoded items of a list of one kind while they arrive. visit must not keep its argument.
func eachProtobufItem(stream *bufio.Reader, kind string, visit func([]byte) error) (metadata metav1.ListMeta, _ error) {
	if _, err := stream.Discard(len(protobufMagic)); err != nil {
		return metadata, err
	}
	fields := fieldStream{stream: stream}
	var typeMeta runtime.TypeMeta
	hasList := false
	readList := func(number protowire.Number, size int64) error {
		value, err := fields.value(size)
		switch {
		case err != nil:
			return err
		case number == listMetadata:
			return metadata.Unmarshal(value)
		case number == listItems:
			return visit(value)
		}
		return nil
	}
	err := fields.each(untilTheEnd, func(number protowire.Number, size int64) error {
		if number == envelopeRaw {
			if !(encoded{kind: typeMeta.Kind, isProtobuf: true}).is(kind + genericList) {
				return wrongKind(typeMeta.Kind, kind+genericList)
			}
			hasList = size > 0
			return fields.each(size, readList)
		}
		value, err := fields.value(size)
		if err != nil || number != envelopeType {
			return err
		}
		return typeMeta.Unmarshal(value)
	})
	// Protobuf has no end marker. If the body was cut between two fields, the only sign is a missing field.
	if err == nil && !hasList {
		err = errTruncated
	}
	return metadata, err
}

// untilTheEnd is the size of a message that ends with its stream.
const untilTheEnd = math.MaxInt64

// fieldStream reads protobuf messages whose fields are all length-delimited, as those of a list and of its envelope are.
type fieldStream struct {
	stream *bufio.Reader
	buffer []byte
}

// each calls read for each field in the next bytes. read must consume the field's value.
func (f *fieldStream) each(bytes int64, read func(number protowire.Number, size int64) error) error {
	for left := bytes; left > 0; {
		head, _ := f.stream.Peek(2 * binary.MaxVarintLen64) // The caller's reader keeps a read error.
		if len(head) == 0 && bytes == untilTheEnd {
			return nil
		}
		number, wireType, tagLength := protowire.ConsumeTag(head)
		size, sizeLength := protowire.ConsumeVarint(head[max(tagLength, 0):])
		left -= int64(tagLength + sizeLength)
		switch {
		case tagLength < 0 || sizeLength < 0:
			return errTruncated
		case wireType != protowire.BytesType || left < 0 || size > uint64(left):
			return errors.New("it is not a protobuf list")
		}
		_, _ = f.stream.Discard(tagLength + sizeLength) // Those bytes are in the buffer.
		if err := read(number, int64(size)); err != nil {
			return err
		}
		left -= int64(size)
	}
	return nil
}

// value reads the next bytes. They are valid until the next call.
func (f *fieldStream) value(size int64) ([]byte, error) {
	if size > maxObjectBytes {
		return nil, objectTooLarge()
	}
	f.buffer = slices.Grow(f.buffer[:0], int(size))[:size]
	if _, err := io.ReadFull(f.stream, f.buffer); err != nil {
		return nil, errTruncated
	}
	return f.buffer, nil
}
