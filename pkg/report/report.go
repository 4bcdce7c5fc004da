// Package report holds the answers of kubectl headroom as types. They are the schema of -o json.
//
// Sizes are whole bytes. What is unknown is left out, so an optional figure is a pointer.
// Later releases add fields and values, and remove none.
package report

import "time"

// APIVersion is the apiVersion of every document.
const APIVersion = "kubectl-headroom.github.io/v1"

// Document is anything that is printed whole: a list, or the one item of a detail view.
type Document interface {
	DocumentKind() string
}

// TypeMeta names a document's schema.
type TypeMeta struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
}

// Type returns the TypeMeta of a kind.
func Type(kind string) TypeMeta { return TypeMeta{APIVersion: APIVersion, Kind: kind} }

// DocumentKind implements Document.
func (t TypeMeta) DocumentKind() string { return t.Kind }

// Metadata names an item, as an object's metadata does.
type Metadata struct {
	Name      string            `json:"name"`
	Namespace string            `json:"namespace,omitempty"`
	Labels    map[string]string `json:"labels,omitempty"`
}

// Ref returns the namespace and name.
func (m Metadata) Ref() Ref { return Ref{Namespace: m.Namespace, Name: m.Name} }

// Context is what every printed document says about the answer as a whole.
type Context struct {
	// Cluster is the name of the kubeconfig context that was read, where there is one.
	Cluster string `json:"cluster,omitempty"`
	// ObservedAt is when the cluster was read or, with --at, the moment in question.
	ObservedAt time.Time `json:"observedAt,omitzero"`
	// ObservedAtIsBound is true for a dump, which was made at ObservedAt or later.
	ObservedAtIsBound bool `json:"observedAtIsBound,omitempty"`
	// Store is the Prometheus that was asked, if any was. Since is the start of the time that --since asks about.
	Store string    `json:"store,omitempty"`
	Since time.Time `json:"since,omitzero"`
	Notes []Note    `json:"notes,omitempty"`
}

// Note says why a part of the answer is missing or estimated, and what to do about it.
type Note struct {
	// ID is stable. Message is for people, and its wording may change.
	ID      string `json:"id"`
	Message string `json:"message"`
	// MessageWithoutNodes is set when Message starts with the names of Nodes. It is the rest of Message.
	MessageWithoutNodes string   `json:"messageWithoutNodes,omitempty"`
	Nodes               []string `json:"nodes,omitempty"`
	// Remark is true of a note that makes no figure estimated or unknown, and so does not fail --strict.
	Remark bool `json:"remark,omitempty"`
}

// Ref names a namespaced object.
type Ref struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

func (r Ref) String() string { return r.Namespace + "/" + r.Name }

// Workload is the controller of a pod, in the pod's namespace.
type Workload struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

func (w Workload) String() string { return w.Kind + " " + w.Name }

// Basis says how far a figure can be trusted.
type Basis string

// The bases of a figure.
const (
	// Measured figures are the ones that the kubelet itself acts on.
	Measured  Basis = "measured"
	Estimated Basis = "estimated"
)

// Sample says where usage came from and how old it is.
type Sample struct {
	// Source is kubelet, prometheus or metrics-server.
	Source     string `json:"source,omitempty"`
	AgeSeconds *int64 `json:"ageSeconds,omitempty"`
	// Stale is true when the sample is older than a working source would give.
	Stale bool `json:"stale,omitempty"`
	// UsageBasis is that of the figures that rest on the usage alone, and on no threshold.
	UsageBasis Basis `json:"usageBasis,omitempty"`
}
