package kubeapi

import "reflect"

// Savings says what the decoder may spare itself, given how the items of a list are trimmed. The zero value spares nothing.
type Savings struct {
	Skips   Skips
	Scratch Scratch
}

// itemDecoder decodes one item after another into the same space.
type itemDecoder[Item any, P Decodable[Item]] struct {
	savings    Savings
	item, used Item
	// rest is a message less the skipped fields.
	rest []byte
}

// decode returns an item that is good until the next call.
func (d *itemDecoder[Item, P]) decode(message []byte, isProtobuf bool) (_ *Item, err error) {
	// An object that is too large has to stay so, to be refused.
	if isProtobuf && d.savings.Skips != nil && int64(len(message)) <= maxObjectBytes {
		d.rest, err = d.savings.Skips.appendRest(d.rest[:0], message)
		if err != nil {
			return nil, err
		}
		message = d.rest
	}
	var empty Item
	d.used = d.item
	d.item = empty
	d.savings.Scratch.lend(reflect.ValueOf(&d.used).Elem(), reflect.ValueOf(&d.item).Elem())
	return &d.item, decodeItem[Item, P](message, isProtobuf, &d.item)
}
