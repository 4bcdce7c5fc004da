package cluster

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// maxObjectBytes is twice what etcd stores by default.
const maxObjectBytes = 3 * units.Mi

// The protobuf field numbers of runtime.Unknown and of every list.
const (
	envelopeRaw  protowire.Number = 2
	listMetadata protowire.Number = 1
	listItems    protowire.Number = 2
)

// object is an API type with a generated protobuf decoder.
type object interface{ Unmarshal([]byte) error }

// pointerTo lets generic code make an Item and decode into it.
type pointerTo[Item any] interface {
	*Item
	object
}

func lenient() json.Options {
	return json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// unwrap returns the message inside a protobuf answer, without copying it. Anything else is taken for JSON.
func unwrap(body []byte) (message []byte, isProtobuf bool, err error) {
	envelope, isProtobuf := bytes.CutPrefix(body, []byte("k8s\x00"))
	if !isProtobuf {
		return body, false, nil
	}
	err = eachField(envelope, func(number protowire.Number, value []byte) error {
		if number == envelopeRaw {
			message = value
		}
		return nil
	})
	return message, true, err
}

func decodeMessage(message []byte, isProtobuf bool, into object) error {
	switch {
	case int64(len(message)) > maxObjectBytes:
		return tooLargeError(units.Exact(maxObjectBytes) + " for one object")
	case isProtobuf:
		return into.Unmarshal(message)
	}
	return json.Unmarshal(message, into, lenient())
}

// decodeObject decodes one object in either of the encodings that we accept.
func decodeObject(body []byte, into object) error {
	message, isProtobuf, err := unwrap(body)
	if err != nil {
		return err
	}
	return decodeMessage(message, isProtobuf, into)
}

// decodeList hands each item to visit as it is decoded, so that no list is ever held untrimmed.
func decodeList[Item any, P pointerTo[Item]](body []byte, visit func(*Item)) (metav1.ListMeta, error) {
	var list struct {
		Metadata metav1.ListMeta `json:"metadata"`
		Items    jsonItems       `json:"items"`
	}
	message, isProtobuf, err := unwrap(body)
	if err != nil {
		return list.Metadata, err
	}
	var item, zero Item
	count := 0
	list.Items = func(encoded []byte) error {
		if count++; count > snapshot.MaxPods {
			return errTooMany
		}
		item = zero
		err := decodeMessage(encoded, isProtobuf, P(&item))
		if err == nil {
			visit(&item)
		}
		return err
	}
	if !isProtobuf {
		err = json.Unmarshal(message, &list, lenient())
		return list.Metadata, err
	}
	err = eachField(message, func(number protowire.Number, value []byte) error {
		switch number {
		case listMetadata:
			return list.Metadata.Unmarshal(value)
		case listItems:
			return list.Items(value)
		}
		return nil
	})
	return list.Metadata, err
}

// eachItem and oneItem make the decode function of a call, for an unpaged list and for one object.
func eachItem[Item any, P pointerTo[Item]](visit func(*Item)) func([]byte) error {
	return func(body []byte) error {
		_, err := decodeList[Item, P](body, visit)
		return err
	}
}

func oneItem[Item any, P pointerTo[Item]](visit func(*Item)) func([]byte) error {
	return func(body []byte) error {
		var item Item
		err := decodeObject(body, P(&item))
		if err == nil {
			visit(&item)
		}
		return err
	}
}

// eachField visits the length-delimited fields of a protobuf message.
func eachField(message []byte, visit func(protowire.Number, []byte) error) error {
	for len(message) > 0 {
		number, kind, tag := protowire.ConsumeTag(message)
		if tag < 0 {
			return protowire.ParseError(tag)
		}
		length := protowire.ConsumeFieldValue(number, kind, message[tag:])
		if length < 0 {
			return protowire.ParseError(length)
		}
		if kind == protowire.BytesType {
			value, _ := protowire.ConsumeBytes(message[tag:])
			if err := visit(number, value); err != nil {
				return err
			}
		}
		message = message[tag+length:]
	}
	return nil
}

// jsonItems is called with each element of a JSON array.
type jsonItems func([]byte) error

func (visit *jsonItems) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	start, err := decoder.ReadToken()
	switch {
	case err != nil || start.Kind() == 'n':
		return err
	case start.Kind() != '[':
		return errors.New("items is not a list")
	}
	for decoder.PeekKind() != ']' {
		value, err := decoder.ReadValue()
		if err == nil {
			err = (*visit)(value)
		}
		if err != nil {
			return err
		}
	}
	_, err = decoder.ReadToken()
	return err
}
