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

// origin is what a file's path says about its content.
type origin struct {
	// kind is set for a file in a support bundle, because old releases of troubleshoot.sh wrote objects without a kind.
	kind *kind
	// namespace is the namespace that the file covers. It applies only if the file has a typed list.
	namespace string
}

// header holds the fields that are decoded before an object's type is known.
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

// present records whether a JSON member contains any field, without keeping the content.
type present bool

func (p *present) UnmarshalJSON(value []byte) error {
	*p = present(bytes.ContainsRune(value, ':'))
	return nil
}

// readHeader decodes as much of the header as it can. It ignores errors, because the text may not be a Kubernetes object.
func readHeader(text []byte) (h header) {
	_ = json.Unmarshal(text, &h, kubernetesJSON())
	return h
}

// document is the object or list that is currently being read.
type document struct {
	into     *collection
	from     origin
	hasItems bool
	// nested is true for a list inside a list, which jq --slurp produces.
	nested bool
	// itemsWithoutKind wait until the list's kind is known. In YAML, the kind comes after the items.
	itemsWithoutKind [][]byte
	// kinds and namespaces are collected from the objects that have been read so far.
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
		return inner.readJSON(jsontext.NewDecoder(bytes.NewReader(item), kubernetesJSON()))
	case h.Kind != "" || d.from.kind != nil:
		return d.addObject(h, item, d.from.kind)
	case h.Metadata.Name != "" || d.into.lenient:
		d.itemsWithoutKind = append(d.itemsWithoutKind, slices.Clone(item))
	}
	return nil
}

// end finishes the document. rest is the document's JSON without its items.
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
		return errTruncated // In YAML the kind follows the items, so a list without a kind was truncated.
	case h.Kind == "" && d.from.kind == nil && !d.into.lenient:
		return errUnknownFormat
	}
	if err := d.addObject(h, rest, d.from.kind); err != nil {
		return err
	}
	for read := range d.kinds {
		d.into.coverageOf(read).found = true
	}
	return nil
}

// endList finishes a list. typed is the kind of its items, or nil for a generic List and for kinds that a snapshot does not hold.
func (d *document) endList(list header, typed *kind) error {
	for _, item := range d.itemsWithoutKind {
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

// addObject adds one object. implied is the kind to use if the object has no kind field.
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
	added, err := d.into.add(of, h, text)
	if added {
		d.kinds.Insert(of.read)
		d.into.noteNamespace(h)
	}
	return err
}
