package source

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/cluster"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/prometheus"
)

// Prometheus reads the cluster's history, and adds what Prometheus does not have from the live cluster.
type Prometheus struct {
	*prometheus.Client
	live *live
	// settings caches ReadSettings for each set of nodes, because one command may rebuild several past moments.
	settings map[string]*snapshot.Snapshot
}

func newPrometheus(l *live, timeout time.Duration) *Prometheus {
	client := prometheus.Open(*l.connection.Prometheus, prometheus.Cluster{
		API:       l.client.API(),
		Nodes:     l.client.Nodes,
		Aim:       message.TargetOf(&snapshot.Snapshot{Access: l.connection.Access}),
		UserAgent: l.connection.UserAgent,
		Dial:      l.connection.Dial,
		Timeout:   timeout,
	})
	return &Prometheus{Client: client, live: l, settings: map[string]*snapshot.Snapshot{}}
}

// NodeAt rebuilds one node as it was.
func (p *Prometheus) NodeAt(ctx context.Context, node string, at time.Time) (*snapshot.Snapshot, error) {
	return p.read(ctx, Request{Node: node}, at)
}

func (p *Prometheus) read(ctx context.Context, request Request, at time.Time) (*snapshot.Snapshot, error) {
	today, err := p.Connect(ctx)
	if err != nil {
		return nil, err
	}
	moment, err := p.At(ctx, at)
	if err != nil {
		return nil, err
	}
	names, err := requestedNodes(ctx, moment, request, today)
	if err != nil {
		return nil, err
	}
	settings, err := p.settingsOf(ctx, names, today)
	if err != nil {
		return nil, err
	}
	snap, err := moment.Read(ctx, names, settings)
	if err != nil {
		return nil, err
	}
	snap.Namespace = p.live.namespace
	return p.live.setOrigin(snap, nil)
}

// requestedNodes returns the nodes to rebuild, or nil for all. A name that is not found gives all, so that a similar name can be suggested.
func requestedNodes(ctx context.Context, moment *prometheus.Moment, request Request, today []*snapshot.Node) ([]string, error) {
	switch {
	case request.AllPods:
		return nil, nil
	case slices.Contains(moment.Nodes(), request.Node):
		return []string{request.Node}, nil
	case request.Pods != nil && request.Pods.Namespace != "":
		return moment.Hosts(ctx, request.Pods.Namespace, request.Pods.Name)
	case request.NodeSelector == nil || request.NodeSelector.Empty():
		return nil, nil
	}
	var names []string
	for _, node := range today {
		if request.NodeSelector.Matches(node.Labels) {
			names = append(names, node.Name)
		}
	}
	return names, nil
}

func (p *Prometheus) settingsOf(ctx context.Context, names []string, today []*snapshot.Node) (*snapshot.Snapshot, error) {
	key := strings.Join(names, " ")
	if p.settings[key] != nil {
		return p.settings[key], nil
	}
	if len(names) > 0 {
		wanted := sets.New(names...)
		today = slices.DeleteFunc(slices.Clone(today), func(node *snapshot.Node) bool { return !wanted.Has(node.Name) })
	}
	settings, err := p.live.client.ReadSettings(ctx, today, p.live.complete(Request{}))
	p.settings[key] = settings
	return settings, err
}

// addUsage reads usage from Prometheus for the nodes whose kubelet gave no Summary. A failure is recorded in the snapshot, and is returned as an
// error only if Prometheus is the only allowed source.
func (p *Prometheus) addUsage(ctx context.Context, snap *snapshot.Snapshot, request Request) error {
	nodes := cluster.LacksSummary(snap)
	if request.Everything {
		nodes = snap.NodeNames()
	}
	if len(nodes) == 0 || !request.Source.Allows(snapshot.Prometheus) {
		return nil
	}
	err := p.AddUsage(ctx, snap, nodes)
	snap.Prometheus = &snapshot.PrometheusServer{Name: p.Name()}
	if err == nil || ctx.Err() != nil || request.Source == snapshot.Prometheus {
		return err
	}
	snap.Failures = append(snap.Failures, snapshot.Failure{Read: snapshot.ReadPrometheus, Cause: snapshot.OtherError, Message: err.Error()})
	snap.Sort()
	return nil
}

// IsWrongCluster reports whether Prometheus has another cluster, or several clusters. A command must stop on this error.
func IsWrongCluster(err error) bool {
	_, wrong := errors.AsType[prometheus.WrongClusterError](err)
	return wrong
}
