package prometheus

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// madeUpNode has the usage of a node's pods and of its system at several moments in each step.
type madeUpNode struct{ pods, system [][]int64 }

func sampleOf(at time.Time, bytes int64) snapshot.SourcedSample {
	return snapshot.SourcedSample{Sample: snapshot.Sample{Time: at, Bytes: bytes}, Series: snapshot.SumOfPods}
}

// findPeak runs findPodsPeak, and returns the steps and how many of them were measured.
func (n madeUpNode) findPeak() (steps []snapshot.Step, measured int) {
	steps, ends := make([]snapshot.Step, len(n.pods)), make([]snapshot.Step, len(n.pods))
	for i := range steps {
		end := testEnd.Add(time.Duration(i) * time.Hour)
		steps[i].End = end
		for j, pods := range n.pods[i] {
			steps[i].Usage = sampleOf(end, max(steps[i].Usage.Bytes, pods+n.system[i][j]))
			ends[i].Usage, ends[i].Pods = sampleOf(end, pods+n.system[i][j]), sampleOf(end, pods)
		}
	}
	_ = findPodsPeak(steps, ends, func(step *snapshot.Step) error {
		measured++
		step.Pods = sampleOf(step.End.Add(-time.Minute), slices.Max(n.pods[step.End.Sub(testEnd)/time.Hour]))
		return nil
	})
	return steps, measured
}

func TestThePodsPeakIsFoundDespiteSpikesOfTheSystem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const moments = 4
		var node madeUpNode
		var want int64
		for range rapid.IntRange(1, chartSteps).Draw(t, "steps") {
			pods := rapid.SliceOfN(rapid.Int64Range(units.Mi, 8*units.Gi), moments, moments).Draw(t, "pods")
			system := slices.Repeat([]int64{units.Gi}, moments)
			system[rapid.IntRange(0, moments-2).Draw(t, "spike")] += rapid.Int64Range(0, 4*units.Gi).Draw(t, "height")
			node.pods, node.system, want = append(node.pods, pods), append(node.system, system), max(want, slices.Max(pods))
		}
		steps, _ := node.findPeak()
		peak := peakOf(steps, podsField)
		if peak.Bytes > want || peak.Bytes < want-want/toleranceDivisor || peak.Time.Minute() == testEnd.Minute() {
			t.Fatalf("the peak is %d, and got %+v", want, peak)
		}
		for i := range steps {
			if highest := slices.Max(node.pods[i]); steps[i].Pods.Bytes < highest-highest/toleranceDivisor-1 {
				t.Fatalf("step %d reached %d, and got %d", i, highest, steps[i].Pods.Bytes)
			}
		}
	})
}

func TestOneStepIsAddedUpIfTheSystemIsSteady(t *testing.T) {
	var node madeUpNode
	for i := range int64(chartSteps) {
		node.pods = append(node.pods, []int64{units.Gi + i%7*100*units.Mi, units.Gi})
		node.system = append(node.system, []int64{units.Gi, units.Gi})
	}
	if _, measured := node.findPeak(); measured != 1 {
		t.Errorf("%d steps were added up", measured)
	}
}

func TestAStepWithoutSamplesOfPodsStaysUnknown(t *testing.T) {
	steps, ends := make([]snapshot.Step, 4), make([]snapshot.Step, 4)
	// The node has usage but no sum at the end of step 0. It comes back only for a while within step 3.
	steps[0].Usage, ends[0].Usage, steps[3].Usage = sampleOf(testEnd, units.Gi), sampleOf(testEnd, units.Gi), sampleOf(testEnd, units.Gi)
	_ = findPodsPeak(steps, ends, func(step *snapshot.Step) error {
		step.Pods = sampleOf(testEnd, units.Mi)
		return nil
	})
	for i, want := range []bool{false, false, false, true} {
		if steps[i].Pods.Known() != want {
			t.Errorf("step %d has %+v", i, steps[i].Pods)
		}
	}
}
