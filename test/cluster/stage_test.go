//go:build cluster

package cluster

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
)

const (
	// With much less, an emulated guest can freeze before its kubelet evicts.
	thresholdMiB = 500
	// The kubelet's figure for a pod at rest is this close above what its containers hold.
	podOverheadMiB = 6
	growerStartMiB = 10
	evictionCycle  = 10 * time.Second
)

// stage is a node at rest that runs a mix, and a pod to put it under pressure with.
type stage struct {
	mix
	lab  *harness.Lab
	node *harness.Node
	// limitedBy is the signal that the node was configured to cross first.
	limitedBy string
	// grower is critical, so that it neither takes a place in the order nor relieves the pressure.
	grower *corev1.Pod
}

func setStage(t *testing.T, lab *harness.Lab, m mix, limitedBy string) *stage {
	t.Helper()
	config := fmt.Sprintf("evictionHard: {memory.available: %dMi}", thresholdMiB)
	if limitedBy == harness.PodsSignal {
		config += "\nkubeReserved: {memory: 640Mi}"
	}
	s := &stage{mix: m, lab: lab, limitedBy: limitedBy, grower: harness.Pod("grower", harness.Hog("app", growerStartMiB, 0))}
	s.grower.Spec.PriorityClassName = "system-node-critical"
	s.node = lab.BootNode(t, harness.NodeSpec{
		Name: "worker", MemoryMiB: 3072, KubeletConfig: config, StaticPods: []*corev1.Pod{m.static.pod},
	})

	for name, value := range priorities {
		lab.Apply(t, harness.PriorityClass(name, value))
	}
	pods := []*corev1.Pod{m.neverStarts, s.grower}
	for _, member := range m.running {
		pods = append(pods, member.pod)
	}
	s.node.Run(t, pods...)
	return s
}

func keyOf(pod *corev1.Pod) string { return harness.Key(pod.Namespace, pod.Name) }

func (s *stage) staticKey() string { return keyOf(s.static.pod) + "-" + s.node.Name }

// awaitRest waits for the kubelet's figures, which trail by up to 30 s, to show every pod as it was drawn.
func (s *stage) awaitRest(t *testing.T) {
	t.Helper()
	wantMiB := map[string]int64{s.staticKey(): s.static.usageMiB, keyOf(s.grower): growerStartMiB}
	for _, member := range s.running {
		wantMiB[keyOf(member.pod)] = member.usageMiB
	}
	harness.Await(t, "the pods to run", func() error {
		pods, err := s.node.Pods()
		if err != nil {
			return err
		}
		if len(pods) != len(wantMiB)+1 {
			return fmt.Errorf("the node has %d pods, not %d", len(pods), len(wantMiB)+1)
		}
		for _, pod := range pods {
			if pod.Name != s.neverStarts.Name && pod.Status.Phase != corev1.PodRunning {
				return fmt.Errorf("%s is %s: %s", pod.Name, pod.Status.Phase, pod.Status.Message)
			}
		}
		return nil
	})
	harness.Await(t, "the kubelet to measure the pods at rest", func() error {
		memory, err := s.node.Memory()
		if err != nil {
			return err
		}
		for key, want := range wantMiB {
			if got := memory.Pods[key].WorkingSetBytes; !isAbout(got, want) {
				return fmt.Errorf("%s uses %.1fMi, not %dMi", key, mebibytes(got), want)
			}
		}
		return nil
	})
	s.awaitSamples(t, 0)
}

// awaitSamples waits for the limiting signal to be sampled anew, and then for its samples to cover some
// eviction cycles. It returns their distances to the threshold in bytes.
func (s *stage) awaitSamples(t *testing.T, cycles int) []int64 {
	t.Helper()
	var samples []harness.MemorySample
	harness.Await(t, fmt.Sprintf("fresh samples of %s over %d cycles", s.limitedBy, cycles), func() error {
		memory, err := s.node.Memory()
		if err != nil {
			return err
		}
		if sample := memory.Signals[s.limitedBy]; len(samples) == 0 || sample.Time.After(samples[len(samples)-1].Time) {
			samples = append(samples, sample)
		}
		// The first sample may be older than the call. Time alone proves nothing, as a starved kubelet skips cycles.
		fresh := samples[1:]
		if len(fresh) <= cycles || fresh[len(fresh)-1].Time.Sub(fresh[0].Time) < time.Duration(cycles)*evictionCycle {
			return fmt.Errorf("only %d samples so far", len(fresh))
		}
		return nil
	})
	var distances []int64
	for _, sample := range samples[1:] {
		distances = append(distances, sample.AvailableBytes-thresholdMiB*harness.MiB)
	}
	return distances
}

// patiently lengthens the kubelet timeout, as an emulated kubelet on a busy machine can miss the default.
func patiently(args ...string) []string { return append(args, "--kubelet-timeout", "60s") }

func mebibytes(bytes int64) float64 { return float64(bytes) / harness.MiB }

// isAbout reports whether a usage is what was held, and no more than a pod's overhead on top.
func isAbout(usageBytes, heldMiB int64) bool {
	return usageBytes >= heldMiB*harness.MiB && usageBytes <= (heldMiB+podOverheadMiB)*harness.MiB
}
