package kubeapi

import (
	"bufio"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// maxObjectBytes is twice what etcd stores by default.
const maxObjectBytes = 3 * units.Mi

func objectTooLarge() error { return TooLargeError(units.Exact(maxObjectBytes) + " for one object") }

// Decodable is a pointer to an API type, which has a generated protobuf decoder.
type Decodable[Item any] interface {
	*Item
	Unmarshal([]byte) error
}

// Object is a pointer to an API type that has metadata.
type Object[Item any] interface {
	Decodable[Item]
	metav1.Object
}

func decodeObject[Item any, P Decodable[Item]](body []byte) (*Item, error) {
	object, err := unwrapKind(body, kindOf[Item]())
	if err != nil {
		return nil, err
	}
	item := new(Item)
	if err := decodeItem[Item, P](object.message, object.isProtobuf, item); err != nil {
		return nil, err
	}
	return item, nil
}

// decodeList calls visit for each item as it is decoded. The next item reuses the memory, so visit must not keep the pointer.
func decodeList[Item any, P Decodable[Item]](body io.Reader, skips Skips, visit func(*Item)) (metav1.ListMeta, error) {
	stream := bufio.NewReaderSize(body, streamBufferBytes)
	magic, _ := stream.Peek(len(protobufMagic)) // A read error comes back with the next read.
	isProtobuf := string(magic) == protobufMagic
	items := itemDecoder[Item, P]{skips: skips}
	count := 0
	decode := func(message []byte) error {
		count++
		if count > MaxObjects {
			return tooManyObjects()
		}
		item, err := items.decode(message, isProtobuf)
		if err == nil {
			visit(item)
		}
		return err
	}
	if isProtobuf {
		return eachProtobufItem(stream, kindOf[Item](), decode)
	}
	return eachJSONItem(stream, kindOf[Item](), decode)
}

func decodeItem[Item any, P Decodable[Item]](message []byte, isProtobuf bool, into P) error {
	switch {
	case int64(len(message)) > maxObjectBytes:
		return objectTooLarge()
	case isProtobuf:
		return into.Unmarshal(message)
	}
	return DecodeJSON(message, (*Item)(into))
}

// DecodeJSON accepts what Kubernetes' own decoder does: repeated names, and invalid UTF-8.
func DecodeJSON[Value any](body []byte, into *Value) error {
	return json.Unmarshal(body, into, lenient())
}

func lenient() json.Options {
	return json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// eachField visits the length-delimited fields of a protobuf message.
func eachField(message []byte, visit func(protowire.Number, []byte) error) error {
	for len(message) > 0 {
		number, wireType, tagLength := protowire.ConsumeTag(message)
		if tagLength < 0 {
			return protowire.ParseError(tagLength)
		}
		message = message[tagLength:]
		valueLength := protowire.ConsumeFieldValue(number, wireType, message)
		if valueLength < 0 {
			return protowire.ParseError(valueLength)
		}
		if wireType == protowire.BytesType {
			value, _ := protowire.ConsumeBytes(message)
			if err := visit(number, value); err != nil {
				return err
			}
		}
		message = message[valueLength:]
	}
	return nil
}

// eachJSONItem visits the encoded items of a list of one kind.
func eachJSONItem(stream io.Reader, kind string, visit func([]byte) error) (metav1.ListMeta, error) {
	body, err := io.ReadAll(stream)
	if err != nil {
		return metav1.ListMeta{}, err
	}
	whole, err := unwrapKind(body, kind+genericList)
	if err != nil {
		return metav1.ListMeta{}, err
	}
	list := jsonList{Items: jsonItems{visit: func(message []byte) error {
		if err := whole.checkItem(message, kind); err != nil {
			return err
		}
		return visit(message)
	}}}
	if err := DecodeJSON(body, &list); err != nil {
		return metav1.ListMeta{}, err
	}
	if !list.Items.present {
		return metav1.ListMeta{}, errors.New("it has no items field")
	}
	return list.Metadata, nil
}

type jsonList struct {
	Metadata metav1.ListMeta `json:"metadata"`
	Items    jsonItems       `json:"items"`
}

// jsonItems visits each element of a JSON array.
type jsonItems struct {
	visit   func([]byte) error
	present bool
}

func (items *jsonItems) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	items.present = true
	start, err := decoder.ReadToken()
	switch {
	case err != nil:
		return err
	case start.Kind() == 'n':
		return nil
	case start.Kind() != '[':
		return errors.New("items is not a list")
	}
	for decoder.PeekKind() != ']' {
		value, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		if err := items.visit(value); err != nil {
			return err
		}
	}
	_, err = decoder.ReadToken()
	return err
}
