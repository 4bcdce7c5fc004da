package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	schedulingv1 "k8s.io/api/scheduling/v1"
	strictjson "sigs.k8s.io/json"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// header is what is read of an object before its type is known.
type header struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct{ Name, GenerateName, Namespace string }
	Items      []json.RawMessage `json:"items"`
}

// readHeader takes a bare array for a List. Most faults are left to decode, which words them better.
func readHeader(text []byte) (header, error) {
	var h header
	if text[0] == '[' {
		h.Kind = "List"
		_ = json.Unmarshal(text, &h.Items) // The text is known to be valid JSON.
		return h, nil
	}
	err := json.Unmarshal(text, &h)
	if h.Kind == "" {
		return h, errors.New("it has no kind, so it is no Kubernetes object")
	}
	if err != nil && strings.Contains(err.Error(), "Metadata") {
		return h, fmt.Errorf("a %s has a name or namespace that is not text; put it in quotes", h.Kind)
	}
	return h, nil
}

// inForeignGroup tells other projects' kinds from the built-in ones of the same names.
func (h *header) inForeignGroup() bool {
	group, _, hasGroup := strings.Cut(h.APIVersion, "/")
	return hasGroup && group != "apps" && group != "batch" && group != "scheduling.k8s.io"
}

// object is one Kubernetes object, still as JSON.
type object struct {
	file, kind, namespace, name string
	// named is false when the API server would generate the name.
	named bool
	text  []byte
	// unknown is filled in by decode, for Input.Unknown.
	unknown []string
}

func (in *Input) addObjects(file string, texts []json.RawMessage) error {
	for _, text := range texts {
		if err := in.addObject(file, text); err != nil {
			return err
		}
	}
	return nil
}

func (in *Input) addObject(file string, text []byte) error {
	if string(text) == "null" { // An empty document.
		return nil
	}
	h, err := readHeader(text)
	if err != nil {
		return err
	}
	if strings.HasSuffix(h.Kind, "List") {
		return in.addObjects(file, h.Items)
	}
	if h.inForeignGroup() {
		return nil
	}

	o := &object{
		file:      file,
		kind:      h.Kind,
		namespace: h.Metadata.Namespace,
		name:      cmp.Or(h.Metadata.Name, h.Metadata.GenerateName+"new"),
		named:     h.Metadata.Name != "",
		text:      text,
	}
	if o.kind == "PriorityClass" {
		err = decode(o, in.addPriorityClass)
	} else {
		err = in.addWorkload(o)
	}
	in.Unknown = append(in.Unknown, o.unknown...)
	if err != nil {
		return fmt.Errorf("%s %s: %w", o.kind, o.name, err)
	}
	return nil
}

func (in *Input) addPriorityClass(class *schedulingv1.PriorityClass) {
	in.PriorityClasses = append(in.PriorityClasses, snapshot.NewPriorityClass(class))
}

// decode reads the object as the API type that use takes, and hands it over.
func decode[Typed any](o *object, use func(*Typed)) error {
	if err := checkQuantities[Typed](o.text); err != nil {
		return err
	}
	typed := new(Typed)
	unknown, err := strictjson.UnmarshalStrict(o.text, typed, strictjson.DisallowUnknownFields)
	for _, field := range unknown {
		o.unknown = append(o.unknown, fmt.Sprintf("%s: %s %s has an %s", o.file, o.kind, o.name, field))
	}
	if err != nil {
		reason := strings.TrimPrefix(err.Error(), "json: ")
		return fmt.Errorf("%s; see 'kubectl explain %s'", reason, strings.ToLower(o.kind))
	}
	use(typed)
	return nil
}
