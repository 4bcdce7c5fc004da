//go:build cluster

package played

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
	"github.com/kubectl-headroom/kubectl-headroom/test/scenario"
)

// Pace says who waits for whom in a play.
type Pace int

const (
	// Freely lets everything run at once, so workloads race for room.
	Freely Pace = iota
	// InTurns is one order of the many that could happen. The controllers finish, one workload at a time; then the
	// scheduler does; then the deleted pods stop, or if there are none, the bound pods start. Only a release and a drain have it.
	InTurns
)

// stepTime is to a turn what quietTime is to a whole play.
const stepTime = 120 * time.Millisecond

// takesTurns must be called with the lock held.
func (c *Cluster) takesTurns() bool { return c.story != nil && c.story.pace == InTurns }

// applyInTurns lets the controllers and the scheduler answer each object before the next is applied.
func (c *Cluster) applyInTurns(t *testing.T, s *scenario.Scenario) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "objects.json")
	var batch []byte
	for i, object := range s.Input {
		content, err := object.MarshalJSON()
		must(t, err)
		batch = append(batch, content...)
		// An untouched object goes with the next, which saves starting kubectl.
		untouched := slices.ContainsFunc(s.Existing, func(old *unstructured.Unstructured) bool { return reflect.DeepEqual(old, object) })
		if untouched && i < len(s.Input)-1 {
			continue
		}
		must(t, os.WriteFile(file, batch, 0o600))
		batch = nil
		c.holdScheduler(t)
		c.Lab.Kubectl(t, "apply", "--validate=false", "-f", file)
		c.awaitControllersTurn(t)
		c.schedulersTurn(t)
	}
	c.takeTurns(t, func() {})
}

// drainInTurns returns false if a budget blocks for good.
func (c *Cluster) drainInTurns(t *testing.T, node string) bool {
	t.Helper()
	leaving := c.toEvict(node)
	evict := func() {
		for _, pod := range leaving {
			c.evictWorkload(t, pod)
		}
	}
	c.holdScheduler(t)
	c.Lab.Kubectl(t, "cordon", node)
	evict()
	c.schedulersTurn(t)
	c.takeTurns(t, evict)
	return len(c.toEvict(node)) == 0
}

// evictWorkload runs kubectl drain on the pod's workload alone, for as long as one of its pods may go.
func (c *Cluster) evictWorkload(t *testing.T, of *corev1.Pod) {
	t.Helper()
	node := of.Spec.NodeName
	evictable := func() bool {
		return slices.ContainsFunc(c.toEvict(node), func(pod *corev1.Pod) bool {
			return nameOf(pod) == nameOf(of) && isActive(pod) && c.mayEvict(pod)
		})
	}
	if !evictable() {
		return
	}
	kubectl := c.startDrain(t, node, "--pod-selector", "app="+of.Labels["app"])
	defer kubectl.Stop()
	harness.AwaitBriefly(t, "kubectl to evict "+nameOf(of), func() error {
		c.awaitControllersTurn(t)
		if evictable() {
			return errors.New("a pod may still go")
		}
		return nil
	})
	// An eviction that is cut off after it has spent the budget holds it for two minutes.
	c.awaitControllersTurn(t)
}

// takeTurns goes on from a turn of the scheduler's, and returns once nothing more will happen.
func (c *Cluster) takeTurns(t *testing.T, afterKubelets func()) {
	t.Helper()
	for {
		if len(c.nextTurn()) == 0 {
			// A Job may still make a pod.
			c.settle(t)
			c.acknowledgePods()
		}
		turn := c.nextTurn()
		if len(turn) == 0 {
			return
		}
		c.holdScheduler(t)
		c.kubeletsTurn(t, turn)
		afterKubelets()
		c.schedulersTurn(t)
	}
}

func (c *Cluster) awaitControllersTurn(t *testing.T) {
	t.Helper()
	c.awaitCalm(t, stepTime, c.busyKubelet, c.busyWorkload, c.busyPolicy)
}

func (c *Cluster) schedulersTurn(t *testing.T) {
	t.Helper()
	c.note("the scheduler's turn")
	c.releaseScheduler()
	if len(c.queued()) > 0 {
		c.awaitScheduler(t)
		c.awaitCalm(t, stepTime, c.busyKubelet, c.busyScheduler, c.busyWorkload, c.busyPolicy)
	}
	c.acknowledgePods()
}

// nextTurn returns the pods that are to stop, by workload and node, or else those that are to start, as they were placed.
func (c *Cluster) nextTurn() []*worker {
	c.mu.Lock()
	defer c.mu.Unlock()
	waiting := map[activity][]*worker{}
	for _, w := range c.workers {
		waiting[w.activity] = append(waiting[w.activity], w)
	}
	if stopping := waiting[awaitingStopTurn]; len(stopping) > 0 {
		slices.SortFunc(stopping, func(a, b *worker) int {
			return cmp.Or(
				cmp.Compare(nameOf(a.pod), nameOf(b.pod)),
				cmp.Compare(a.pod.Spec.NodeName, b.pod.Spec.NodeName),
				cmp.Compare(a.pod.Name, b.pod.Name),
			)
		})
		return stopping
	}
	starting := waiting[awaitingStartTurn]
	slices.SortFunc(starting, func(a, b *worker) int { return a.startedAt.Compare(b.startedAt) })
	return starting
}

// kubeletsTurn starts or stops the pods one by one, and lets the controllers answer each.
func (c *Cluster) kubeletsTurn(t *testing.T, turn []*worker) {
	t.Helper()
	var due activity
	c.locked(func() { due = turn[0].activity })
	for _, w := range turn {
		c.locked(func() {
			if w.activity == due {
				w.activity = timed
			}
		})
		c.awaitControllersTurn(t)
	}
	if due == awaitingStopTurn {
		c.offerRoom(t)
	}
}

// offerRoom ends the back-offs of those that wait for what stopped pods have given up.
func (c *Cluster) offerRoom(t *testing.T) {
	t.Helper()
	var hasQuota bool
	c.locked(func() { hasQuota = len(c.quotas) > 0 })
	if hasQuota {
		for _, path := range c.shortOfPods() {
			c.retry(t, path)
			c.awaitControllersTurn(t)
		}
	}
	c.awaitBackoffs(t)
}
