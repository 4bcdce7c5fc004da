package source

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapfile"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// saved answers every request with one snapshot. It never touches the kubeconfig.
type saved struct {
	snap      *snapshot.Snapshot
	namespace string
	label     string
}

// Demo replays the built-in snapshot. An empty namespace stands for the snapshot's own, here and in File.
func Demo(namespace string) (Source, error) {
	snap, err := snapfile.Demo()
	if err != nil {
		return nil, err
	}
	snap.Access = snapshot.Access{Replay: true, Flags: []string{"--demo"}}
	return newSaved(snap, namespace, "Demo: a recording of a lab cluster, not your cluster."), nil
}

// File replays a snapshot file, or stdin if the path is "-".
func File(path string, stdin io.Reader, namespace string) (Source, error) {
	snap, err := load(path, stdin)
	if err != nil {
		return nil, err
	}
	snap.Access = snapshot.Access{Replay: true, Flags: []string{"--from", path}}
	label := "Snapshot taken at " + snap.TakenAt.Format(time.RFC3339)
	if snap.Cluster != "" {
		label += ", of " + snap.Cluster
	}
	return newSaved(snap, namespace, label+"."), nil
}

func load(path string, stdin io.Reader) (*snapshot.Snapshot, error) {
	if path == "-" {
		return snapfile.Decode("standard input", stdin)
	}
	return snapfile.Load(path)
}

func newSaved(snap *snapshot.Snapshot, namespace, label string) *saved {
	return &saved{snap: snap, namespace: cmp.Or(namespace, snap.Namespace, "default"), label: label}
}

func (s *saved) Read(context.Context, Request) (*snapshot.Snapshot, error) { return s.snap, nil }

func (s *saved) History(context.Context, string, string) (*snapshot.Snapshot, error) {
	return s.snap, nil
}

func (s *saved) Follow(Request) (Feed, error) {
	return nil, errors.New("a snapshot does not change; leave out --watch, or watch a cluster")
}

func (s *saved) Names(_ context.Context, kind Kind, namespace string) (names []string, _ error) {
	if kind == Nodes {
		for _, node := range s.snap.Nodes {
			names = append(names, node.Name)
		}
		return names, nil
	}
	for _, pod := range s.snap.Pods {
		if kind == Namespaces {
			names = append(names, pod.Namespace)
		} else if pod.Namespace == namespace {
			names = append(names, pod.Name)
		}
	}
	return names, nil
}

func (s *saved) Namespace() string                { return s.namespace }
func (s *saved) Label() string                    { return s.label }
func (s *saved) Progress() (answers, bytes int64) { return 0, 0 }
func (s *saved) SigningIn() bool                  { return false }
