package cluster

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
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
func (c *Client) getMetrics(ctx context.Context, namespace, resource string, decode func([]byte) error) (err error) {
	for _, group := range []string{"/apis/metrics.k8s.io/v1beta1", "/apis/metrics.k8s.io/v1"} {
		err = c.get(ctx, call{path: resourcePath(group, namespace, resource), timeout: metricsTimeout}, decode)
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
	samples := map[string]*snapshot.Metrics{}
	keep := func(item *metricsapi.NodeMetrics) {
		if memory, sampled := item.Usage[corev1.ResourceMemory]; sampled {
			samples[item.Name] = &snapshot.Metrics{Time: item.Timestamp.UTC(), WorkingSet: units.Value(memory)}
		}
	}
	resource, decode := "nodes", eachItem(keep)
	if len(nodes) == 1 {
		resource, decode = "nodes/"+url.PathEscape(nodes[0].Name), oneItem(keep)
	}
	if err := c.getMetrics(ctx, "", resource, decode); err != nil && !lacksSample(err) {
		return err
	}
	for _, node := range nodes {
		node.Metrics = samples[node.Name]
	}
	return nil
}

// listPodMetrics reads the samples of a namespace, or of all, and keeps those of the given pods.
func (c *Client) listPodMetrics(ctx context.Context, namespace string, pods []*snapshot.Pod) error {
	wanted := make(map[types.NamespacedName]*snapshot.Pod, len(pods))
	for _, pod := range pods {
		wanted[types.NamespacedName{Namespace: pod.Namespace, Name: pod.Name}] = pod
	}
	return c.getMetrics(ctx, namespace, "pods", eachItem(func(sample *metricsapi.PodMetrics) {
		if pod := wanted[types.NamespacedName{Namespace: sample.Namespace, Name: sample.Name}]; pod != nil {
			pod.Metrics = trimPodMetrics(sample)
		}
	}))
}

// getPodMetrics reads the samples pod by pod, at a cost that does not grow with the cluster.
func (c *Client) getPodMetrics(ctx context.Context, pods []*snapshot.Pod) error {
	calls, ctx := errgroup.WithContext(ctx)
	calls.SetLimit(maxCalls)
	for _, pod := range pods {
		calls.Go(func() error {
			err := c.getMetrics(ctx, pod.Namespace, "pods/"+url.PathEscape(pod.Name), oneItem(func(sample *metricsapi.PodMetrics) {
				pod.Metrics = trimPodMetrics(sample)
			}))
			if lacksSample(err) {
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
