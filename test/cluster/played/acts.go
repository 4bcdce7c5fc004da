//go:build cluster

package played

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
	"github.com/kubectl-headroom/kubectl-headroom/test/playback"
	"github.com/kubectl-headroom/kubectl-headroom/test/scenario"
)

func (c *Cluster) apply(t *testing.T, s *scenario.Scenario, file string) {
	t.Helper()
	// kubectl goes on after an object that is refused, and the scenario may be about that.
	out := c.Lab.TryKubectl(t, "apply", "--validate=false", "-f", file)
	if out.ExitCode != 0 {
		c.note("kubectl apply: " + strings.TrimSpace(out.Stderr))
		c.locked(func() { c.story.complaints += out.Stderr })
	}
	if out.ExitCode != 0 && s.Expect == nil {
		t.Fatalf("a generated input was refused: %s", out.Stderr)
	}
	if s.Trigger != "" {
		// Under the CronJob's own name, so that its pods count as the CronJob's.
		c.Lab.Kubectl(t, "create", "job", s.Trigger, "--from", "cronjob/"+s.Trigger)
	}
	c.settle(t)
}

// drainFlags asks kubectl which flags it would refuse to start without. It names one for each pod at a time.
func (c *Cluster) drainFlags(t *testing.T, node string) []string {
	t.Helper()
	var flags []string
	for {
		out := c.Lab.TryKubectl(t, slices.Concat([]string{"drain", node, "--dry-run=client"}, flags)...)
		if out.ExitCode == 0 {
			slices.Sort(flags)
			return slices.Compact(flags)
		}
		asked := regexp.MustCompile(`\(use (--[a-z-]+) to`).FindAllStringSubmatch(out.Stderr, -1)
		if len(asked) == 0 {
			t.Fatalf("kubectl drain: %s", out.Stderr)
		}
		for _, match := range asked {
			flags = append(flags, match[1])
		}
	}
}

// drain returns false if a budget blocks for good: all is settled, and the API refuses to evict every pod that is left.
func (c *Cluster) drain(t *testing.T, node string) bool {
	t.Helper()
	leaving := c.toEvict(node)
	c.note("kubectl drain " + node)
	kubectl := c.startDrain(t, node)
	defer kubectl.Stop()
	c.until(t, node+" to be cordoned", func() bool { return c.nodes[node].Spec.Unschedulable || kubectl.Ended() })
	for {
		ended := kubectl.Ended()
		c.settle(t)
		var seen int
		c.locked(func() {
			seen = c.podChanges
			leaving = slices.DeleteFunc(leaving, func(pod *corev1.Pod) bool { return c.current(pod) == nil })
		})
		if len(leaving) == 0 {
			return true
		}
		blocked := !slices.ContainsFunc(leaving, c.mayEvict)
		var changed bool
		c.locked(func() { changed = c.podChanges != seen })
		if blocked && !changed {
			c.note("the drain of " + node + " is blocked")
			return false
		}
		if ended {
			t.Fatalf("kubectl drain left pods that it could evict: %+v", kubectl.Stop())
		}
		c.until(t, "kubectl drain to try again", func() bool { return c.podChanges != seen || kubectl.Ended() })
	}
}

func (c *Cluster) toEvict(node string) (pods []*corev1.Pod) {
	c.locked(func() {
		pods = podsWhere(c.pods, func(pod *corev1.Pod) bool { return pod.Spec.NodeName == node && kindOf(pod) != "DaemonSet" })
	})
	return pods
}

func (c *Cluster) startDrain(t *testing.T, node string, flags ...string) *harness.Process {
	t.Helper()
	return c.Lab.StartKubectl(t, append([]string{"drain", node, "--ignore-daemonsets", "--force", "--delete-emptydir-data"}, flags...)...)
}

func (c *Cluster) mayEvict(pod *corev1.Pod) bool {
	eviction := &policyv1.Eviction{
		ObjectMeta:    metav1.ObjectMeta{Namespace: namespace, Name: pod.Name},
		DeleteOptions: &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}},
	}
	err := c.client.PolicyV1().Evictions(namespace).Evict(c.ctx, eviction)
	return err == nil || !regexp.MustCompile(`disruption budget|PodDisruptionBudget`).MatchString(err.Error())
}

// upgrade drains the nodes one at a time, and brings each back empty. A spare like the first joins before, and goes last.
func (c *Cluster) upgrade(t *testing.T, s *scenario.Scenario) []playback.Step {
	t.Helper()
	spare := s.Nodes[0]
	spare.Name = "spare"
	if s.Surges() {
		c.join(t, spare)
		c.settle(t)
	}
	var steps []playback.Step
	stuck := false
	for _, node := range s.Subjects() {
		step := playback.Step{Node: node, Result: playback.Drained}
		switch {
		case stuck:
			step.Result = playback.NotReached
		case c.drain(t, node):
			c.empty(t, node)
			c.uncordon(t, node)
			c.settle(t)
		default:
			step.Result = playback.Stuck
			stuck = true
		}
		steps = append(steps, step)
	}
	if s.Surges() && !stuck {
		if !c.drain(t, spare.Name) {
			return append(steps, playback.Step{Node: spare.Name, Result: playback.Stuck})
		}
		must(t, c.api.ForceDelete("/api/v1/nodes/"+spare.Name))
		c.empty(t, spare.Name)
		c.settle(t)
	}
	return steps
}

// empty removes the pods that a drain leaves, as replacing the machine would.
func (c *Cluster) empty(t *testing.T, node string) {
	t.Helper()
	now := metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))}
	must(t, c.client.CoreV1().Pods(namespace).DeleteCollection(c.ctx, now, metav1.ListOptions{FieldSelector: "spec.nodeName=" + node}))
}

// loseNode returns once the taint has deleted every pod that tolerates it only for a time.
func (c *Cluster) loseNode(t *testing.T, node string) {
	t.Helper()
	c.cutPower(node)
	taint := corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute}
	c.until(t, node+" to be tainted", func() bool { return hasTaint(c.nodes[node], taint.Key, taint.Effect) })
	c.note(node + " is tainted")
	c.until(t, "the pods of "+node+" to be deleted", func() bool {
		return !slices.ContainsFunc(c.story.podsOn(node), func(pod *corev1.Pod) bool {
			return c.isStillActive(pod) && !toleratesForEver(pod, taint)
		})
	})
	c.settle(t)
}

func toleratesForEver(pod *corev1.Pod, taint corev1.Taint) bool {
	return slices.ContainsFunc(pod.Spec.Tolerations, func(toleration corev1.Toleration) bool {
		sameKey := toleration.Key == "" || toleration.Key == taint.Key
		sameEffect := toleration.Effect == "" || toleration.Effect == taint.Effect
		return sameKey && sameEffect && toleration.TolerationSeconds == nil
	})
}

// deleteNode does as a cloud's controller does, once the node is not ready. The pod collector takes about a minute more.
func (c *Cluster) deleteNode(t *testing.T, node string) {
	t.Helper()
	c.cutPower(node)
	c.until(t, node+" to be missed", func() bool {
		return hasTaint(c.nodes[node], corev1.TaintNodeUnreachable, corev1.TaintEffectNoSchedule)
	})
	must(t, c.api.ForceDelete("/api/v1/nodes/"+node))
	c.note(node + " is deleted")
	c.until(t, "the pods of "+node+" to be collected", func() bool {
		return !slices.ContainsFunc(c.story.podsOn(node), func(pod *corev1.Pod) bool { return c.current(pod) != nil })
	})
	c.settle(t)
}
