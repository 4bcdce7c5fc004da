package prometheus

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Moment reads the cluster as it was at one past time.
type Moment struct{ reader reader }

// UnsampledError means that Prometheus has no samples at the requested time.
type UnsampledError struct {
	server string
	at     time.Time
}

func (e UnsampledError) Error() string {
	return fmt.Sprintf("nothing is known about %s: Prometheus at %s has no sample of any node in the 5 minutes before that time; "+
		"the time is before its retention period, or in a gap in its data", e.at.UTC().Format(time.RFC3339), e.server)
}

// At returns the Moment for a time. It fails with UnsampledError if Prometheus has no node at that time.
func (s *Client) At(ctx context.Context, at time.Time) (*Moment, error) {
	r, err := s.newReader(ctx, momentAt(at))
	if err != nil {
		return nil, err
	}
	if len(r.names()) == 0 {
		return nil, UnsampledError{server: r.connection.name, at: at}
	}
	return &Moment{reader: r}, nil
}

// Nodes returns the names of the nodes that existed at that time.
func (m *Moment) Nodes() []string { return m.reader.names() }

// Hosts returns the nodes that ran the pods of a namespace, or only the named pod. It returns nil if Prometheus has no such pod.
func (m *Moment) Hosts(ctx context.Context, namespace, name string) ([]string, error) {
	r := m.reader
	var picked selection
	for _, prefix := range []string{"", "exported_"} {
		info := podInfo.with(is(prefix+"namespace", namespace))
		if name != "" {
			info = info.with(is(prefix+"pod", name))
		}
		picked = append(picked, r.scope.all(info)...)
	}
	rows, err := r.atEnd(picked.union().deduplicated(byNode()))(ctx)
	var hosts []string
	for _, each := range rows {
		if node := each.Labels.node(); node != "" {
			hosts = append(hosts, node)
		}
	}
	slices.Sort(hosts)
	return hosts, err
}

// Read rebuilds the nodes (all, if none is given) and their pods. Values that no metric has are taken from today, the live cluster.
func (m *Moment) Read(ctx context.Context, nodes []string, today *snapshot.Snapshot) (*snapshot.Snapshot, error) {
	r := m.reader.forNodes(nodes...)
	snap := &snapshot.Snapshot{TakenAt: r.period.to.UTC(), Prometheus: &snapshot.PrometheusServer{Name: r.connection.name, Past: true}}
	var used usage
	var listed *podList
	queries := newQueryGroup(ctx)
	queries.do(func(ctx context.Context) (err error) {
		snap.Nodes, err = r.readNodes(ctx, today)
		return err
	})
	queries.do(func(ctx context.Context) (err error) {
		listed, err = r.readPodList(ctx)
		return err
	})
	queries.do(func(ctx context.Context) (err error) {
		used, err = r.readUsage(ctx)
		return err
	})
	if err := queries.wait(); err != nil {
		return nil, err
	}

	missing, err := r.missingMetric(ctx, listed, today)
	if err != nil {
		return nil, err
	}
	if missing == "" {
		snap.Pods = listed.pods
	} else {
		snap.Pods = r.livePodsThatExisted(today)
		snap.Failures = []snapshot.Failure{{Read: snapshot.ReadPods, Cause: snapshot.NotInPrometheus, Message: missing}}
	}
	used.addTo(snap)
	if missing == "" {
		listed.complete(today)
	}
	snap.Sort()
	return snap, nil
}

// missingMetric returns the name of a metric that is needed to rank the pods and that Prometheus does not have, or "".
func (r reader) missingMetric(ctx context.Context, listed *podList, today *snapshot.Snapshot) (string, error) {
	hasRequests := func(pod *snapshot.Pod) bool { return pod.ComputeQOS() != corev1.PodQOSBestEffort }
	for _, needed := range []struct {
		metric  metric
		missing bool
	}{
		{podInfo, len(listed.pods) == 0},
		{podPhase, len(listed.pods) > 0 && !listed.hasPhases},
		// A pod without requests has no series, so the metric is expected only if some pod has requests.
		{containerRequests, !listed.hasRequests && slices.ContainsFunc(r.livePodsThatExisted(today), hasRequests)},
	} {
		if !needed.missing {
			continue
		}
		kept, err := r.hasSeries(ctx, r.scope.all(needed.metric).union())
		if err != nil || !kept {
			return needed.metric.name, err
		}
	}
	return "", nil
}

// hasSeries reports whether a query returns any series at the end of the period.
func (r reader) hasSeries(ctx context.Context, query expr) (bool, error) {
	rows, err := r.atEnd(query.by("count"))(ctx)
	return len(rows) > 0, err
}

// livePodsThatExisted returns copies of the live pods that are on the nodes in scope and were created before the end of the period.
func (r reader) livePodsThatExisted(today *snapshot.Snapshot) []*snapshot.Pod {
	var pods []*snapshot.Pod
	for _, pod := range today.Pods {
		if pod.Active() && r.scope.has(pod.Node) && pod.Created.Before(r.period.to) {
			pods = append(pods, new(*pod))
		}
	}
	return pods
}
