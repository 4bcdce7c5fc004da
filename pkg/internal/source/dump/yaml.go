package dump

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"
)

// yamlSplitter splits YAML into documents and list items by indentation, so that each is parsed separately.
// Parsing a whole list takes dozens of times its size in memory, and fails for lists that were concatenated without "---".
type yamlSplitter struct {
	into *collection
	from origin

	document *document
	// keys are the top-level keys seen so far in the document. rest is the document's text without its items.
	keys sets.Set[string]
	rest []byte
	// inItems is true under the key "items". dash is the indentation and "-" with which each item starts.
	inItems    bool
	dash, item []byte
}

func (c *collection) readYAML(r io.Reader, from origin) error {
	s := &yamlSplitter{into: c, from: from, document: c.newDocument(from), keys: sets.New[string]()}
	lines := bufio.NewReader(r)
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if err := s.add(line); err != nil {
			return err
		}
		if err != nil {
			return s.endDocument()
		}
	}
}

func (s *yamlSplitter) add(line []byte) error {
	content := bytes.TrimSpace(line)
	blank := len(content) == 0 || content[0] == '#'
	switch {
	case blank && len(s.rest) == 0 && !s.inItems:
		return nil
	case len(s.rest) == 0 && s.into.recognised == 0 && kubectlTextStart.Match(line):
		return errKubectlText
	case bytes.HasPrefix(line, []byte("---")):
		return s.endDocument()
	case blank && s.inItems:
		s.item = append(s.item, line...)
	case blank:
		s.rest = append(s.rest, line...)
	case s.inItems && (line[0] == ' ' || line[0] == '-'):
		return s.addToItems(line)
	case line[0] == ' ' || line[0] == '-':
		s.rest = append(s.rest, line...)
	default:
		return s.addKey(line)
	}
	return nil
}

func (s *yamlSplitter) addToItems(line []byte) error {
	if s.dash == nil {
		indent := len(line) - len(bytes.TrimLeft(line, " "))
		s.dash = append(bytes.Repeat([]byte(" "), indent), '-')
	}
	if bytes.HasPrefix(line, s.dash) {
		if err := s.endItem(); err != nil {
			return err
		}
	}
	s.item = append(s.item, line...)
	return nil
}

// addKey handles a line that is not indented. A repeated key, or the start of a JSON object, begins a new document.
func (s *yamlSplitter) addKey(line []byte) error {
	key, value, _ := bytes.Cut(line, []byte(":"))
	var err error
	if s.keys.Has(string(key)) || line[0] == '{' {
		err = s.endDocument()
	} else {
		err = s.endItem()
	}
	s.keys.Insert(string(key))
	s.inItems = string(key) == "items" && len(bytes.TrimSpace(value)) == 0
	if s.inItems {
		s.document.hasItems = true
	} else {
		s.rest = append(s.rest, line...)
	}
	return err
}

func (s *yamlSplitter) endItem() error {
	if len(bytes.TrimSpace(s.item)) == 0 {
		return nil
	}
	sequence, err := s.toJSON(s.item)
	s.item = s.item[:0]
	if err != nil || sequence.Kind() != '[' {
		return err
	}
	return s.document.addItem(sequence[1 : len(sequence)-1])
}

func (s *yamlSplitter) endDocument() error {
	if err := s.endItem(); err != nil {
		return err
	}
	document, rest := s.document, s.rest
	*s = yamlSplitter{into: s.into, from: s.from, document: s.into.newDocument(s.from), keys: sets.New[string]()}
	if len(rest) == 0 && !document.hasItems {
		return nil
	}
	object, err := s.toJSON(rest)
	switch {
	case err != nil:
		return err
	case document.hasItems:
		return document.end(object)
	case object.Kind() == '{', object.Kind() == '[', object.Kind() == 'n':
		return document.readJSON(jsontext.NewDecoder(bytes.NewBuffer(object), kubernetesJSON()))
	}
	return errUnknownFormat
}

func (s *yamlSplitter) toJSON(text []byte) (jsontext.Value, error) {
	if err := s.into.meter.aliases.Add(text); err != nil {
		return nil, err
	}
	object, err := yaml.YAMLToJSON(text)
	switch {
	case err == nil:
		return object, nil
	case s.into.recognised == 0 && !bytes.Contains(text, []byte("metadata:")):
		return nil, errUnknownFormat
	}
	start, _, _ := bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
	return nil, syntaxError{fmt.Errorf("%w, in the entry that starts with %.40q", err, bytes.TrimSpace(start))}
}
