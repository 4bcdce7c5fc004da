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

// kubernetesJSON returns options that accept what Kubernetes' own decoder accepts: duplicate names and invalid UTF-8.
func kubernetesJSON() json.Options {
	return json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// read adds the documents of one file. It reads JSON until a document does not start like JSON, and reads the rest as YAML.
func (c *collection) read(r io.Reader, from origin) error {
	text := newObjectText(r, c.meter)
	decoder := jsontext.NewDecoder(text, kubernetesJSON())
	for decoder.PeekKind() == '{' || decoder.PeekKind() == '[' {
		if err := c.newDocument(from).readJSON(decoder); err != nil {
			return cmp.Or(text.failure(), c.describeJSONError(err))
		}
	}
	rest := io.MultiReader(bytes.NewReader(decoder.UnreadBuffer()), text)
	err := c.readYAML(rest, from)
	return cmp.Or(text.failure(), err)
}

// kubernetesPath matches a JSON pointer that suggests a Kubernetes object or list.
var kubernetesPath = regexp.MustCompile(`^(/items/\d+)?/(metadata|spec|status)/`)

func (c *collection) describeJSONError(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case !ok:
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errTruncated
	case c.recognised == 0 && !kubernetesPath.MatchString(string(syntax.JSONPointer)):
		return errUnknownFormat
	}
	return syntaxError{fmt.Errorf("%w, near byte %d (not counting logs)", syntax.Err, syntax.ByteOffset)}
}

// readJSON reads the next value, which may be an object, a list or a plain array. It keeps only one item in memory at a time.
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

// appendMember appends the decoder's next value to object, which must end with the member's name.
func appendMember(object []byte, decoder *jsontext.Decoder) ([]byte, error) {
	value, err := decoder.ReadValue()
	return fmt.Appendf(object, ":%s,", []byte(value)), err
}

func (d *document) readItems(decoder *jsontext.Decoder) error {
	// Reject a second "items" member. Each item resets the record size, so the other members could otherwise grow without bound.
	if d.hasItems {
		return errUnknownFormat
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
