//go:build cluster

package played

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
)

const (
	gateAddress = "127.0.0.1:10999"
	// The extender is asked about each pod that fits somewhere. It turns no node down, so it has no say in a pod's place.
	schedulerConfig = `podMaxBackoffSeconds: 1
extenders:
- urlPrefix: http://` + gateAddress + `
  filterVerb: filter
  httpTimeout: 5m
  nodeCacheCapable: true`
)

// gate keeps the scheduler busy with a pod of our own. Meanwhile its cache and its queue stay up to date.
type gate struct {
	closed bool
	// reached is true once the scheduler is waiting.
	reached  bool
	closedAt time.Time
	// plugs counts the pods made so far, and names the last.
	plugs int
}

func (g *gate) plug() string { return fmt.Sprintf("plug-%d", g.plugs) }

func (c *Cluster) serveGate(t *testing.T) {
	t.Helper()
	server := &http.Server{Handler: http.HandlerFunc(c.filter)}
	listener := c.Lab.Listen(t, gateAddress)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
}

// filter holds the scheduler at a plug. Of any other pod it notes the turn, as bindings overtake each other.
func (c *Cluster) filter(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		Pod       corev1.Pod
		NodeNames []string
	}
	if err := json.NewDecoder(r.Body).Decode(&asked); err != nil {
		c.fail(err)
		return
	}
	if asked.Pod.Namespace == metav1.NamespacePublic {
		c.poll(r.Context(), func() bool {
			c.gate.reached = c.gate.closed
			return !c.gate.closed
		})
		asked.NodeNames = []string{}
	}
	c.locked(func() {
		if c.story != nil && asked.Pod.Namespace == namespace {
			c.story.decided = append(c.story.decided, decision{pod: &asked.Pod, turn: c.gate.plugs})
		}
	})
	_ = json.NewEncoder(w).Encode(map[string][]string{"NodeNames": asked.NodeNames})
}

func (c *Cluster) holdScheduler(t *testing.T) {
	t.Helper()
	var name string
	c.locked(func() {
		c.gate = gate{closed: true, closedAt: time.Now(), plugs: c.gate.plugs + 1}
		name = c.gate.plug()
	})
	plug := harness.Pod(name, harness.Shell("c", "", 0))
	plug.Namespace = metav1.NamespacePublic
	plug.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	_, err := c.client.CoreV1().Pods(plug.Namespace).Create(c.ctx, plug, metav1.CreateOptions{})
	must(t, err)
	c.until(t, "the scheduler to reach the gate", func() bool { return c.gate.reached })
	must(t, c.client.CoreV1().Pods(plug.Namespace).Delete(c.ctx, name, metav1.DeleteOptions{}))
}

func (c *Cluster) releaseScheduler() {
	c.locked(func() { c.gate.closed = false })
}

// awaitBackoffs lets every refused pod back into the active queue, which goes by priority. The other goes by the clock.
func (c *Cluster) awaitBackoffs(t *testing.T) {
	t.Helper()
	c.until(t, "the scheduler's back-offs", func() bool {
		queued := podsWhere(c.pods, isQueued)
		contested := count(queued, func(pod *corev1.Pod) bool { return nameOf(pod) != nameOf(queued[0]) || !sameSize(pod, queued[0]) }) > 0
		// A back-off of a second ends on the second whole second after it began.
		over := c.gate.closedAt.Truncate(time.Second).Add(2*time.Second + stepTime)
		return !contested || count(queued, isUnschedulable) == 0 || time.Now().After(over)
	})
}

func sameSize(a, b *corev1.Pod) bool {
	return a.Spec.Containers[0].Resources.Requests.Memory().Equal(*b.Spec.Containers[0].Resources.Requests.Memory())
}
