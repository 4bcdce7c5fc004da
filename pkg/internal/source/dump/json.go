package dump

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// asKubernetes accepts what Kubernetes' own decoder does: repeated names, and invalid UTF-8.
func asKubernetes() json.Options {
	return json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// read adds the documents of one file. It takes them as JSON for as long as they are, and the rest as YAML.
func (c *collection) read(r io.Reader, from origin) error {
	text := newObjectText(r, c.meter)
	decoder := jsontext.NewDecoder(text, asKubernetes())
	for decoder.PeekKind() == '{' || decoder.PeekKind() == '[' {
		if err := c.newDocument(from).readJSON(decoder); err != nil {
			return cmp.Or(text.failure(), c.describeJSONError(err))
		}
	}
	rest := io.MultiReader(bytes.NewReader(decoder.UnreadBuffer()), text)
	err := c.readYAML(rest, from)
	return cmp.Or(text.failure(), err)
}

// inObject matches a place in JSON that only a Kubernetes object or list is likely to have.
var inObject = regexp.MustCompile(`^(/items/\d+)?/(metadata|spec|status)/`)

func (c *collection) describeJSONError(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case !ok:
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errCut
	case c.recognised == 0 && !inObject.MatchString(string(syntax.JSONPointer)):
		return errForeign
	}
	return syntaxError{fmt.Errorf("%w, near byte %d of its objects", syntax.Err, syntax.ByteOffset)}
}

// readJSON reads the next value, which may be an object, a list or a bare array. It holds one item at a time.
func (d *document) readJSON(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '{' {
		if err := d.readItems(decoder); err != nil {
			return err
		}
		return d.end([]byte(`{"kind":"List"}`))
	}
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	rest := []byte("{")
	for decoder.PeekKind() != '}' {
		name, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		if string(name) == `"items"` {
			err = d.readItems(decoder)
		} else {
			rest, err = appendMember(append(rest, name...), decoder)
		}
		if err != nil {
			return err
		}
	}
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	return d.end(append(bytes.TrimSuffix(rest, []byte(",")), '}'))
}

// appendMember takes an object that ends in a member's name.
func appendMember(object []byte, decoder *jsontext.Decoder) ([]byte, error) {
	value, err := decoder.ReadValue()
	return fmt.Appendf(object, ":%s,", []byte(value)), err
}

func (d *document) readItems(decoder *jsontext.Decoder) error {
	if d.hasItems { // Without this, the other members could grow between lists of items, past the limit of a record.
		return errForeign
	}
	d.hasItems = true
	if decoder.PeekKind() != '[' {
		return decoder.SkipValue()
	}
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	for decoder.PeekKind() != ']' {
		item, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		if err := d.addItem(item); err != nil {
			return err
		}
	}
	_, err := decoder.ReadToken()
	return err
}
