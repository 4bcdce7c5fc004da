package dump

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// redacted is what troubleshoot.sh puts in place of a value.
const redacted = "***HIDDEN***"

// collection gathers the facts of a dump, from any number of files.
type collection struct {
	meter    *meter
	kinds    []kind
	decoding json.Options
	// lenient takes what people paste: objects with no kind or name, and lists with no end.
	lenient bool

	// facts are by namespace/name, so that an object that was dumped twice counts once, as it was read last.
	facts     map[snapshot.Read]map[string]fact
	coverage  map[snapshot.Read]*coverage
	summaries map[string]*snapshot.Summary
	// namespaces are all of which there is any sign.
	namespaces    sets.Set[string]
	latest        time.Time
	serverVersion string
	isBundle      bool

	// recognised counts the Kubernetes objects and lists of any kind, and manifests those that no cluster gave.
	recognised, manifests int
	previousPod           *snapshot.Pod
}

func newCollection(meter *meter) *collection {
	return &collection{
		meter:       meter,
		kinds:       kinds(),
		decoding:    json.JoinOptions(asKubernetes(), json.WithUnmarshalers(json.UnmarshalFunc(readQuantity))),
		facts:       map[snapshot.Read]map[string]fact{},
		coverage:    map[snapshot.Read]*coverage{},
		summaries:   map[string]*snapshot.Summary{},
		namespaces:  sets.New[string](),
		previousPod: &snapshot.Pod{},
	}
}

// add trims one object. One that cannot be read is a gap in its kind, and costs the dump nothing else.
func (c *collection) add(of *kind, h header, text []byte) (isFact bool, err error) {
	if bytes.Count(text, []byte("{")) > maxObjectParts {
		return false, tooMany(maxObjectParts, "parts in one object")
	}
	key := h.Metadata.Namespace + "/" + h.Metadata.Name
	trimmed, at, err := of.trim(c, text)
	switch {
	case err != nil:
		c.coverageOf(of.read).addFault(fmt.Sprintf("%s %s %s", of.name, strings.Trim(key, "/"), describeFault(err, text)))
		return false, nil
	case c.lenient && h.Metadata.Name == "":
		key = fmt.Sprintf("%s%09d", key, c.meter.records)
	case c.lenient:
	case at.IsZero() && !bool(h.Status):
		c.manifests++
		return false, nil
	case h.Metadata.Name == "", strings.Contains(key, redacted):
		c.coverageOf(of.read).addFault("the name of some " + of.name + " is missing or redacted")
		return false, nil
	}
	if c.facts[of.read] == nil {
		c.facts[of.read] = map[string]fact{}
	}
	c.facts[of.read][key] = trimmed
	c.latest = latest(c.latest, at)
	return true, c.meter.checkObjects(of.read, len(c.facts[of.read]))
}

// describeFault names the field and not its value, which could be one that no snapshot may hold.
func describeFault(err error, text []byte) string {
	fault := "has an unexpected value"
	if bytes.Contains(text, []byte(redacted)) {
		fault = "has a redacted or unexpected value"
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Sprintf("%s at %.80s", fault, semantic.JSONPointer)
	}
	return fault
}

func (c *collection) noteNamespace(h header) {
	name := h.Metadata.Namespace
	if h.Kind == "Namespace" {
		name = h.Metadata.Name
	}
	if name != "" {
		c.namespaces.Insert(name)
	}
}

func (c *collection) coverageOf(read snapshot.Read) *coverage {
	if c.coverage[read] == nil {
		c.coverage[read] = &coverage{namespaces: sets.New[string]()}
	}
	return c.coverage[read]
}
