package kubeapi

import "reflect"

// DecodeHints tells the decoder which work it can skip, given the fields that the caller keeps. The zero value skips nothing.
type DecodeHints struct {
	Skips   Skips
	Scratch Scratch
}

// itemDecoder decodes each item into the same memory.
type itemDecoder[Item any, P Decodable[Item]] struct {
	hints      DecodeHints
	item, used Item
	// rest is the current message without the skipped fields.
	rest []byte
}

// decode returns an item that is valid until the next call.
func (d *itemDecoder[Item, P]) decode(message []byte, isProtobuf bool) (_ *Item, err error) {
	// Do not shrink an object that is too large, because decodeItem must still reject it.
	if isProtobuf && d.hints.Skips != nil && int64(len(message)) <= maxObjectBytes {
		d.rest, err = d.hints.Skips.appendRest(d.rest[:0], message)
		if err != nil {
			return nil, err
		}
		message = d.rest
	}
	var empty Item
	d.used = d.item
	d.item = empty
	d.hints.Scratch.reuse(reflect.ValueOf(&d.used).Elem(), reflect.ValueOf(&d.item).Elem())
	return &d.item, decodeItem[Item, P](message, isProtobuf, &d.item)
}
