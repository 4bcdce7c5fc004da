package dump

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// origin is what a file's place in its folder says of it.
type origin struct {
	// kind is set in a support bundle, where old releases wrote none.
	kind *kind
	// namespace is the one that the file is about, if it holds a typed list.
	namespace string
}

// header is what is read of an object before its type is known.
type header struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
		// Continue is set on one page of a longer list.
		Continue string `json:"continue"`
	} `json:"metadata"`
	Status present `json:"status"`
}

// present records that a member has content, and keeps none of it.
type present bool

func (p *present) UnmarshalJSON(value []byte) error {
	*p = present(bytes.ContainsRune(value, ':'))
	return nil
}

// readHeader gives what it can of something that is no object.
func readHeader(text []byte) (h header) {
	_ = json.Unmarshal(text, &h, asKubernetes())
	return h
}

// document is one object or one list, being read.
type document struct {
	into     *collection
	from     origin
	hasItems bool
	// nested is true of a list within a list, as jq --slurp makes.
	nested bool
	// unnamed are the items with no kind of their own. In YAML, the list gives its kind after them.
	unnamed [][]byte
	// kinds and namespaces are those of the objects so far.
	kinds      sets.Set[snapshot.Read]
	namespaces sets.Set[string]
}

func (c *collection) newDocument(from origin) *document {
	return &document{into: c, from: from, kinds: sets.New[snapshot.Read](), namespaces: sets.New[string]()}
}

func (d *document) addItem(item []byte) error {
	if err := d.into.meter.endRecord(item); err != nil {
		return err
	}
	h := readHeader(item)
	switch {
	case strings.HasSuffix(h.Kind, "List") && h.Metadata.Name == "" && !d.nested:
		inner := d.into.newDocument(d.from)
		inner.nested = true
		return inner.readJSON(jsontext.NewDecoder(bytes.NewReader(item), asKubernetes()))
	case h.Kind != "" || d.from.kind != nil:
		return d.addObject(h, item, d.from.kind)
	case h.Metadata.Name != "" || d.into.lenient:
		d.unnamed = append(d.unnamed, slices.Clone(item))
	}
	return nil
}

// end takes the document less its items.
func (d *document) end(rest []byte) error {
	if err := d.into.meter.endRecord(rest); err != nil {
		return err
	}
	h := readHeader(rest)
	itemKind, isList := strings.CutSuffix(h.Kind, "List")
	switch {
	case isList && d.hasItems, d.hasItems && d.into.lenient:
		return d.endList(h, cmp.Or(d.into.kindOf(h.APIVersion, itemKind), d.from.kind))
	case d.hasItems && h.APIVersion != "" && h.Metadata.Name == "":
		return errCut // The kind comes last in YAML.
	case h.Kind == "" && d.from.kind == nil && !d.into.lenient:
		return errForeign
	}
	if err := d.addObject(h, rest, d.from.kind); err != nil {
		return err
	}
	for read := range d.kinds {
		d.into.coverageOf(read).held = true
	}
	return nil
}

// endList takes the kind of a typed list's items. It is nil for a List, and for a kind that no snapshot holds.
func (d *document) endList(list header, typed *kind) error {
	for _, item := range d.unnamed {
		if err := d.addObject(readHeader(item), item, typed); err != nil {
			return err
		}
	}
	if list.APIVersion != "" {
		d.into.recognised++
	}
	if typed != nil {
		d.kinds.Insert(typed.read)
	}
	for read := range d.kinds {
		d.into.coverageOf(read).addList(listing{
			typed:      typed != nil,
			paged:      list.Metadata.Continue != "",
			namespaces: d.namespaces,
			filedUnder: d.from.namespace,
		})
	}
	return nil
}

// addObject takes the kind that is implied for an object that names none.
func (d *document) addObject(h header, text []byte, implied *kind) error {
	of := implied
	switch {
	case h.Kind != "":
		d.into.recognised++
		of = d.into.kindOf(h.APIVersion, h.Kind)
	case implied == nil && d.into.lenient:
		of, text = d.into.guessKind(text)
	}
	if namespace := h.Metadata.Namespace; namespace != "" {
		d.namespaces.Insert(namespace)
	}
	if of == nil {
		d.into.noteNamespace(h)
		return nil
	}
	isFact, err := d.into.add(of, h, text)
	if isFact {
		d.kinds.Insert(of.read)
		d.into.noteNamespace(h)
	}
	return err
}
