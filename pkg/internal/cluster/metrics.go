package cluster

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metricsapi "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

const (
	metricsTimeout = 10 * time.Second
	// maxSinglePodMetrics is the most pods that are asked for one by one. The API cannot select by node.
	maxSinglePodMetrics = 128
)

// getMetrics asks for v1beta1 and then for v1, which has the same schema.
func (c *Client) getMetrics(ctx context.Context, namespace, resource string, into object) (err error) {
	for _, group := range []string{"/apis/metrics.k8s.io/v1beta1", "/apis/metrics.k8s.io/v1"} {
		err = c.getObject(ctx, call{path: resourcePath(group, namespace, resource), timeout: metricsTimeout}, into)
		if !hasCode(err, http.StatusNotFound) || lacksSample(err) {
			break
		}
	}
	return err
}

// lacksSample tells a metrics API that has no sample of an object from one that is not installed.
func lacksSample(err error) bool {
	const noSuchAPI = "the server could not find the requested resource"
	return refusedByAPIServer(err, http.StatusNotFound) && err.Error() != noSuchAPI
}

func (c *Client) readNodeMetrics(ctx context.Context, nodes []*snapshot.Node) error {
	var list metricsapi.NodeMetricsList
	var err error
	if len(nodes) == 1 {
		list.Items = make([]metricsapi.NodeMetrics, 1)
		err = c.getMetrics(ctx, "", "nodes/"+url.PathEscape(nodes[0].Name), &list.Items[0])
	} else {
		err = c.getMetrics(ctx, "", "nodes", &list)
	}
	if err != nil && !lacksSample(err) {
		return err
	}
	samples := make(map[string]*snapshot.Metrics, len(list.Items))
	for i := range list.Items {
		item := &list.Items[i]
		if memory, sampled := item.Usage[corev1.ResourceMemory]; sampled {
			samples[item.Name] = &snapshot.Metrics{Time: item.Timestamp.UTC(), WorkingSet: units.Value(memory)}
		}
	}
	for _, node := range nodes {
		node.Metrics = samples[node.Name]
	}
	return nil
}

// listPodMetrics reads the samples of a namespace, or of all, and keeps those of the given pods.
func (c *Client) listPodMetrics(ctx context.Context, namespace string, pods []*snapshot.Pod) error {
	var list metricsapi.PodMetricsList
	if err := c.getMetrics(ctx, namespace, "pods", &list); err != nil {
		return err
	}
	type key struct{ namespace, name string }
	samples := make(map[key]*metricsapi.PodMetrics, len(list.Items))
	for i := range list.Items {
		samples[key{list.Items[i].Namespace, list.Items[i].Name}] = &list.Items[i]
	}
	for _, pod := range pods {
		if sample := samples[key{pod.Namespace, pod.Name}]; sample != nil {
			pod.Metrics = trimPodMetrics(sample)
		}
	}
	return nil
}

// getPodMetrics reads the samples pod by pod, at a cost that does not grow with the cluster.
func (c *Client) getPodMetrics(ctx context.Context, pods []*snapshot.Pod) error {
	calls, ctx := errgroup.WithContext(ctx)
	calls.SetLimit(maxCalls)
	for _, pod := range pods {
		calls.Go(func() error {
			var sample metricsapi.PodMetrics
			err := c.getMetrics(ctx, pod.Namespace, "pods/"+url.PathEscape(pod.Name), &sample)
			if err == nil {
				pod.Metrics = trimPodMetrics(&sample)
			} else if lacksSample(err) {
				return nil
			}
			return err
		})
	}
	return calls.Wait()
}

func trimPodMetrics(sample *metricsapi.PodMetrics) *snapshot.Metrics {
	metrics := &snapshot.Metrics{Time: sample.Timestamp.UTC()}
	for _, c := range sample.Containers {
		memory, sampled := c.Usage[corev1.ResourceMemory]
		if !sampled {
			return nil
		}
		metrics.WorkingSet += units.Value(memory)
		metrics.Containers = append(metrics.Containers, snapshot.ContainerStats{Name: c.Name, WorkingSet: new(units.Value(memory))})
	}
	return metrics
}
