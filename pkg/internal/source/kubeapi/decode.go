package kubeapi

import (
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// maxObjectBytes is twice what etcd stores by default.
const maxObjectBytes = 3 * units.Mi

// The protobuf field numbers of every list.
const (
	listMetadata protowire.Number = 1
	listItems    protowire.Number = 2
)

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
func decodeList[Item any, P Decodable[Item]](body []byte, hints DecodeHints, visit func(*Item)) (metav1.ListMeta, error) {
	kind := kindOf[Item]()
	list, err := unwrapKind(body, kind+"List")
	if err != nil {
		return metav1.ListMeta{}, err
	}
	items := itemDecoder[Item, P]{hints: hints}
	count := 0
	return list.eachItem(func(message []byte) error {
		count++
		if count > MaxObjects {
			return tooManyObjects()
		}
		if err := list.checkItem(message, kind); err != nil {
			return err
		}
		item, err := items.decode(message, list.isProtobuf)
		if err != nil {
			return err
		}
		visit(item)
		return nil
	})
}

func decodeItem[Item any, P Decodable[Item]](message []byte, isProtobuf bool, into P) error {
	switch {
	case int64(len(message)) > maxObjectBytes:
		return TooLargeError(units.Exact(maxObjectBytes) + " for one object")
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

// eachItem visits the encoded items of a list.
func (a encoded) eachItem(visit func([]byte) error) (metav1.ListMeta, error) {
	if !a.isProtobuf {
		return eachJSONItem(a.message, visit)
	}
	var metadata metav1.ListMeta
	err := eachField(a.message, func(number protowire.Number, value []byte) error {
		switch number {
		case listMetadata:
			return metadata.Unmarshal(value)
		case listItems:
			return visit(value)
		}
		return nil
	})
	return metadata, err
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

func eachJSONItem(message []byte, visit func([]byte) error) (metav1.ListMeta, error) {
	list := jsonList{Items: jsonItems{visit: visit}}
	if err := DecodeJSON(message, &list); err != nil {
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
