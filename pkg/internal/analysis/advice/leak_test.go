package advice

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// warnsOf reports whether a change has the warning with this id, and whether that warning names the object.
func warnsOf(change report.Change, id, object string) bool {
	return slices.ContainsFunc(change.Warnings, func(n report.Note) bool { return n.ID == id && strings.Contains(n.Message, object) })
}

// outgrown has a node of 1400Mi with 5Mi left, on which the neighbour uses 185Mi.
func outgrown(leakerRequest int64) *snapshot.Snapshot {
	return clusterOf([]int64{1400},
		app{name: "leaker", request: leakerRequest, uses: 1210, on: []int{0}}, app{name: "web", request: 240, uses: 185, on: []int{0}})
}

func TestAPodThatHasOutgrownItsNodeGetsACommandForALeak(t *testing.T) {
	mostPerPod := func(p *snapshot.Policies) {
		item := corev1.LimitRangeItem{Type: corev1.LimitTypePod, Max: memory(700)}
		p.LimitRanges = append(p.LimitRanges, snapshot.NewLimitRange(&corev1.LimitRange{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "team"}, Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{item}},
		}))
	}
	for name, c := range map[string]struct {
		request int64
		policy  func(*snapshot.Policies)
		// most is the highest limit that would do, and zero if none would.
		most int64
	}{
		"it leaves the neighbour its usage": {request: 100, most: 1400 - 185 - 16},
		"it keeps within a LimitRange":      {request: 100, policy: mostPerPod, most: 700},
		"no surge pod fits":                 {request: 600},
		"no surge pod is within the quota":  {request: 100, policy: quotaOf(340, 340)},
	} {
		snap := outgrown(c.request)
		if c.policy != nil {
			c.policy(snap.Policies)
		}
		plan := planForLeaks(t, snap, "leaker")
		if len(plan.Items) != 1 {
			t.Errorf("%s: got %q, and held %v", name, outline(plan), plan.Held)
			continue
		}
		short := plan.Items[0]
		if short.Change != report.ChangeCapacity || short.Command != "" || short.Patch != "" || (short.IfALeak == nil) != (c.most == 0) {
			t.Errorf("%s: got %+v", name, short)
		}
		if c.most == 0 && !slices.Contains(warningIDs(short), "leak-limit-rejected") {
			t.Errorf("%s: no reason is given in %q", name, short.Cautions)
		}
		for _, leak := range short.IfALeak {
			if limit := *leak.ToBytes / mi; limit > c.most || limit < c.most/2 || !strings.Contains(leak.Command, "--limits memory=") {
				t.Errorf("%s: got a limit of %dMi by %q", name, limit, leak.Command)
			}
		}
	}
}

func TestALimitForALeakComesWithASmallRequest(t *testing.T) {
	leak := planForLeaks(t, outgrown(0), "leaker").Items[0].IfALeak
	if len(leak) != 2 || leak[1].Change != report.ChangeRequest || *leak[1].ToBytes > 64*mi || leak[1].QOSClass != "Burstable" {
		t.Errorf("got %+v", leak)
	}
}

// The scheduler puts the new pod on the small node, as db has requested the large one.
func TestALimitForALeakSuitsTheNodeThatItMovesTo(t *testing.T) {
	snap := clusterOf([]int64{3000, 1000},
		app{name: "leaker", request: 100, uses: 2985, on: []int{0}}, app{name: "db", request: 2850, uses: 10, on: []int{0}})
	planned := planForLeaks(t, snap, "leaker").Items[0].IfALeak
	if len(planned) != 1 || *planned[0].ToBytes >= 1000*mi || !warnsOf(planned[0], "limit-sized-for-other-node", "n1") {
		t.Fatalf("got %+v", planned)
	}
	alone := New(nodeview.Of(snap, nodeview.Options{}), leaksIn(snap, firstPodOf("leaker"))).For(report.Ref{Namespace: namespace, Name: "leaker-5d4f8b7c9-00000"}, nil)
	if got := alone.Changes[0].IfALeak[0].Command; got != planned[0].Command ||
		alone.Remedy.ID != "find-growth-or-add-capacity" || !strings.Contains(alone.Remedy.Text, units.Exact(*planned[0].ToBytes)) {
		t.Errorf("for the pod alone, got %q and %q", alone.Remedy, got)
	}
}

// A LimitRange gives its limit only to the pods that are made after it.
func TestALimitDoesNotHoldAPodFromBeforeIt(t *testing.T) {
	snap := outgrown(100)
	mostPerContainer(700)(snap.Policies)
	plan := planForLeaks(t, snap, "leaker")
	if len(plan.Held) != 1 || plan.Held[0].ReasonID != "limit-awaits-new-pods" || !strings.Contains(plan.Held[0].Reason, "leaker-5d4f8b7c9-00000") {
		t.Errorf("got %+v", plan.Held)
	}
	if !strings.Contains(plan.First.Command, "delete pod/leaker-5d4f8b7c9-00000") {
		t.Errorf("the first step is %+v", plan.First)
	}
}

// On the lab, a limit under the healthy replica's usage had both new pods OOM-killed.
func TestALimitForALeakSparesTheOtherReplicas(t *testing.T) {
	for healthy, fits := range map[int64]bool{450: true, 500: false} {
		snap := clusterOf([]int64{1400},
			app{name: "leaker", request: 64, uses: healthy, on: []int{0, 0}}, app{name: "web", request: 240, uses: 185, on: []int{0}})
		grow(snap, "leaker-5d4f8b7c9-00001", 1400-185-2*healthy-5)
		leak := planOf(t, snap, leaksIn(snap, "leaker-5d4f8b7c9-00001")).Items[0].IfALeak
		if (leak != nil) != fits || fits && (*leak[0].ToBytes <= healthy*mi || 2**leak[0].ToBytes > (1400-185)*mi) {
			t.Errorf("beside a replica of %dMi, got %+v", healthy, leak)
		}
	}
}

func TestOnlyOneOfTwoLeaksGetsACommand(t *testing.T) {
	snap := clusterOf([]int64{1400, 1400, 8000, 8000},
		app{name: "a", request: 100, uses: 1395, on: []int{0}}, app{name: "b", request: 100, uses: 1390, on: []int{1}})
	items := planForLeaks(t, snap, "a", "b").Items
	if items[0].IfALeak == nil || items[1].IfALeak != nil || !warnsOf(items[1], "leak-limit-not-tried", "plan deployment/b") {
		t.Errorf("got %+v", items)
	}
}

func TestOnlyTheFirstStepDeletesAPod(t *testing.T) {
	snap := clusterOf([]int64{1400, 1400, 8000, 8000},
		app{name: "a", request: 100, uses: 1300, on: []int{0}}, app{name: "b", request: 100, uses: 1250, on: []int{1}})
	plan := planForLeaks(t, snap, "a", "b")
	if !strings.HasPrefix(plan.First.Command, "kubectl delete pod/a-") || plan.First.ID != "delete-only-replica" {
		t.Errorf("the first step is %+v", plan.First)
	}
	if got := outline(plan); !strings.HasPrefix(got, "a limit") || !strings.Contains(got, "b limit") {
		t.Errorf("got %s", got)
	}
	for _, item := range plan.Items {
		if !strings.HasPrefix(item.Command, "kubectl set resources ") || strings.Contains(item.Command, "&&") {
			t.Errorf("%s has the command %s", item.Metadata.Name, item.Command)
		}
	}
}

// The pod used 1000Mi at the top of an earlier cycle, and the node can give it only 1199Mi, which is no safe margin.
func TestANodeThatCannotHoldAHealthyPeakIsOvercommitted(t *testing.T) {
	snap := outgrown(100)
	grow(snap, firstPodOf("leaker"), 300)
	history := leaksIn(snap, firstPodOf("leaker"))
	history.Curves[snap.Pods[0].Subject()][0].Samples[5].Bytes = 1000 * mi
	item := planOf(t, snap, history).Items[0]
	if item.Change != report.ChangeCapacity || item.IfALeak != nil || !warnsOf(item, "node-overcommitted", "n0") {
		t.Errorf("got %+v", item)
	}
}
