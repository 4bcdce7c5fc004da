package kubeapi

// itemDecoder decodes each item of a list into the same memory.
type itemDecoder[Item any, P Decodable[Item]] struct {
	skips Skips
	item  Item
	// rest is the current message without the skipped fields.
	rest []byte
}

// decode returns an item that is valid until the next call.
func (d *itemDecoder[Item, P]) decode(message []byte, isProtobuf bool) (_ *Item, err error) {
	if isProtobuf && d.skips != nil {
		d.rest, err = d.skips.appendRest(d.rest[:0], message)
		if err != nil {
			return nil, err
		}
		message = d.rest
	}
	var empty Item
	d.item = empty
	return &d.item, decodeItem[Item, P](message, isProtobuf, &d.item)
}
