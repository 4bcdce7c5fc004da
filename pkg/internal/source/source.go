// Package source is where facts come from.
package source

import (
	"context"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/cluster"
)

// Request says what a question needs.
type Request = cluster.Request

// Shortlist is a question whose answer may rest on the pods of only a few nodes.
type Shortlist = cluster.Shortlist

// MostShortlisted is how few they have to be.
const MostShortlisted = cluster.MostShortlisted

// Near is the part of a cluster that advice on a few workloads needs.
type Near = cluster.Near

// KubeletTimeout is how long one call to a kubelet may take.
type KubeletTimeout = cluster.KubeletTimeout

// Source is a cluster, or a record of one.
type Source interface {
	// Read returns a snapshot that holds at least what the request asks for.
	Read(ctx context.Context, request Request) (*snapshot.Snapshot, error)
	// History returns a snapshot with the pods and events of a namespace, or of all, or of one node.
	History(ctx context.Context, namespace, node string) (*snapshot.Snapshot, error)
	// Follow prepares to repeat a request. It fails for a source that does not change.
	Follow(request Request) (Feed, error)
	// Names lists the objects of one kind, for completion. The namespace applies only to pods.
	Names(ctx context.Context, kind Kind, namespace string) ([]string, error)
	// Prometheus returns the store's record of the cluster, or nil if there is no store.
	Prometheus() *Prometheus

	// Namespace is the user's choice, or else the default of the context or snapshot.
	Namespace() string
	// Label is empty when the facts are the user's cluster as it is now, and otherwise says what has been read.
	Label() string
	// Progress returns how many answers have been received so far, and their size.
	Progress() (answers, bytes int64)
	// SigningIn reports whether a credential plugin is running, which may be asking the user something.
	SigningIn() bool
}

// Feed gives one snapshot after another.
type Feed interface {
	Next(ctx context.Context) (*snapshot.Snapshot, error)
}

// Kind is a resource whose names can be listed.
type Kind string

// The kinds.
const (
	Nodes      Kind = "nodes"
	Pods       Kind = "pods"
	Namespaces Kind = "namespaces"
)
