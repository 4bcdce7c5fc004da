package advice

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
	"github.com/kubectl-headroom/kubectl-headroom/test/seeded"
)

// outline gives each change as NAME KIND, with the MiB of one that is made.
func outline(plan *report.Plan) string {
	var changes []string
	for _, c := range plan.Items {
		text := c.Metadata.Name + " " + string(c.Change)
		if c.Change != report.ChangeCapacity {
			text += fmt.Sprint(" ", *c.ToBytes/mi)
		}
		changes = append(changes, text)
	}
	return strings.Join(changes, ", ")
}

func warningIDs(change report.Change) (ids []string) {
	for _, warning := range change.Warnings {
		ids = append(ids, warning.ID)
	}
	return ids
}

func mostPerContainer(mib int64) func(*snapshot.Policies) {
	return func(p *snapshot.Policies) {
		item := corev1.LimitRangeItem{Type: corev1.LimitTypeContainer, Max: memory(mib)}
		p.LimitRanges = append(p.LimitRanges, snapshot.NewLimitRange(&corev1.LimitRange{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "team"}, Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{item}},
		}))
	}
}

func quotaOf(hard, used int64) func(*snapshot.Policies) {
	return func(p *snapshot.Policies) {
		quota := corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "team"}}
		quota.Spec.Hard = memory(hard)
		quota.Status = corev1.ResourceQuotaStatus{Hard: memory(hard), Used: memory(used)}
		p.Quotas = append(p.Quotas, snapshot.NewQuota(&quota))
	}
}

// A request is a quarter above the usage, in steps of 16Mi, or else a twentieth and 2Mi above, in steps of 4Mi.
func TestWhatAPlanChanges(t *testing.T) {
	over := app{name: "web", request: 100, uses: 400, on: []int{0}}
	limited := app{name: "web", request: 100, limit: 440, uses: 400, on: []int{0}}
	filler := func(request int64) app { return app{name: "db", request: request, uses: 10, on: []int{0}} }
	urgent := over
	urgent.priority = 1000
	for name, c := range map[string]struct {
		apps   []app
		policy func(*snapshot.Policies)
		want   string
	}{
		"within its request":          {apps: []app{{name: "web", request: 400, uses: 400, on: []int{0}}}},
		"over it":                     {apps: []app{over}, want: "web request 512"},
		"the limit goes up with it":   {apps: []app{limited}, want: "web request 512, web limit 512"},
		"unless a LimitRange forbids": {apps: []app{limited}, policy: mostPerContainer(450), want: "web request 440"},
		"the surge just fits":         {apps: []app{over, filler(4000 - 100 - 512)}, want: "web request 512"},
		"only a snug one does":        {apps: []app{over, filler(4000 - 100 - 511)}, want: "web request 424"},
		"none does":                   {apps: []app{over, filler(4000 - 100 - 423)}, want: "web capacity"},
		"it would preempt":            {apps: []app{urgent, filler(4000 - 100 - 423)}, want: "web capacity"},
		"a quota holds the surge":     {apps: []app{over}, policy: quotaOf(100+424, 100), want: "web request 424"},
		"a quota does not":            {apps: []app{over}, policy: quotaOf(100+423, 100), want: "web capacity"},
		"two fit alone, not together": {
			apps: []app{over, {name: "api", request: 100, uses: 390, on: []int{0}}, filler(4000 - 200 - 600)},
			want: "web request 512, api capacity",
		},
	} {
		snap := clusterOf([]int64{4000}, c.apps...)
		if c.policy != nil {
			c.policy(snap.Policies)
		}
		if got := outline(planOf(t, snap, History{})); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAShortageHasItsSize(t *testing.T) {
	snap := clusterOf([]int64{4000}, app{name: "web", request: 100, uses: 400, on: []int{0}}, app{name: "db", request: 3600, uses: 10, on: []int{0}})
	if item := planOf(t, snap, History{}).Items[0]; item.Command != "" || *item.ShortBytes != (424-300)*mi ||
		len(item.Cautions) != 1 || !slices.Equal(warningIDs(item), []string{"request-rejected", "would-stay-pending", "memory-short"}) {
		t.Errorf("got %+v", item)
	}
}

func TestAPeakSizesEveryReplica(t *testing.T) {
	snap := clusterOf([]int64{4000}, app{name: "web", request: 300, uses: 200, on: []int{0, 0}})
	gone := snapshot.Ref{Namespace: namespace, Name: "web-6c7d8f9bb-x2x4q"}
	history := History{Window: time.Hour, Peaks: []snapshot.Peak{{Ref: gone, Container: "app", Bytes: 640 * mi}}}
	if plan := planOf(t, snap, history); outline(plan) != "web request 816" || plan.Items[0].SizedFrom != report.PeakUsage {
		t.Errorf("got %+v", plan.Items)
	}
}

func TestWithHistoryTheProbableCauseIsThePodThatGrew(t *testing.T) {
	snap := clusterOf([]int64{4000, 4000},
		app{name: "big", request: 100, uses: 2800, on: []int{0}}, app{name: "small", request: 100, uses: 900, on: []int{0}})
	if first := planForLeaks(t, snap, "small").Items[0]; !first.Culprit || first.Metadata.Name != "small" || first.Change != report.ChangeLimit {
		t.Errorf("got %+v, want a limit on small", first)
	}
}

// The node is tight, and big has the largest overage.
func TestTheLargestOverageGetsARequestOnlyOnceItIsSeenToBeSteady(t *testing.T) {
	snap := clusterOf([]int64{1400, 4000}, app{name: "big", request: 100, uses: 1100, on: []int{0}}, app{name: "web", request: 100, uses: 185, on: []int{0}})
	if plan := planOf(t, snap, History{}); outline(plan) != "web request 240" || len(plan.Held) != 1 || plan.Held[0].ReasonID != "needs-history" {
		t.Errorf("from one sample, got %q, and held %v", outline(plan), plan.Held)
	}
	plan := planOf(t, snap, leaksIn(snap))
	if !strings.HasPrefix(outline(plan), "big request") || plan.Items[0].Pattern != report.Steady || plan.First.ID != "node-needs-capacity" {
		t.Errorf("with steady samples, got %q, and the first step %+v", outline(plan), plan.First)
	}
}

// On the lab, the leak's replacement was expected to use as much as the leak at once, which left no room for the pods that it had evicted.
func TestTheReplacementOfAnEvictedLeakStartsSmall(t *testing.T) {
	snap := clusterOf([]int64{1400}, app{name: "leaker", request: 64, on: []int{0}}, app{name: "web", request: 100, uses: 185, on: []int{0}})
	snap.Pods[0].Node, snap.Pods[0].Phase = "", corev1.PodPending
	snap.Nodes[0].Summary.Pods = snap.Nodes[0].Summary.Pods[1:]
	terminated := termination.Termination{
		Metadata: report.Metadata{Namespace: namespace, Name: "leaker-6c7d8f9bb-x2x4q"}, Node: "n0", Container: "app",
		Cause: report.CauseMemoryPressure, Time: now.Add(-2 * time.Minute), UsageBytes: new(1250 * mi), RequestBytes: new(64 * mi),
	}
	if plan := planOf(t, snap, History{Terminations: []termination.Termination{terminated}}); outline(plan) != "web request 240" || plan.Nodes[0].HeadroomAfterBytes == nil || *plan.Nodes[0].HeadroomAfterBytes < 1000*mi {
		t.Errorf("got %q and %+v", outline(plan), plan.Nodes)
	}
}

func TestANeighbourOutsideThePlanIsNotCovered(t *testing.T) {
	snap := clusterOf([]int64{1400, 4000},
		app{name: "big", request: 100, uses: 1100, on: []int{0, 1}}, app{name: "web", request: 100, uses: 185, on: []int{0}})
	advice := New(nodeview.Of(snap, nodeview.Options{}), History{}).For(report.Ref{Namespace: namespace, Name: firstPodOf("big")}, nil)
	if advice.Changes != nil || advice.Remedy.ID != "needs-history" {
		t.Errorf("got %+v", advice)
	}
}

// The scheduler puts the new pod on the node with the fewest requests, where 700Mi are left and 480Mi is tight.
func TestAPlanWarnsOfANodeThatItLeavesTight(t *testing.T) {
	for uses, warnings := range map[int64]int{400: 1, 150: 0} {
		snap := clusterOf([]int64{4000, 4000},
			app{name: "web", request: 100, uses: uses, on: []int{0}}, app{name: "db", request: 3850, uses: 10, on: []int{0}},
			app{name: "cache", request: 3300, uses: 3300, on: []int{1}})
		plan := planOf(t, snap, History{})
		if len(plan.Items) != 1 || len(plan.Warnings) != warnings || warnings > 0 && plan.Warnings[0].Nodes[0] != "n1" {
			t.Errorf("with %dMi, got %q and the warnings %v", uses, outline(plan), plan.Warnings)
		}
		alone := New(nodeview.Of(snap, nodeview.Options{}), History{}).For(report.Ref{Namespace: namespace, Name: firstPodOf("web")}, nil)
		if cautions := alone.Changes[0].Cautions; len(cautions) != warnings {
			t.Errorf("with %dMi, the pod's own advice has the cautions %q", uses, cautions)
		}
	}
}

func TestALimitIsNotRaisedToUnderAPeak(t *testing.T) {
	snap := clusterOf([]int64{4000}, app{name: "web", request: 32, limit: 100, uses: 99, on: []int{0}})
	earlier := snapshot.Ref{Namespace: namespace, Name: "web-6c7d8f9bb-x2x4q"}
	history := History{Window: time.Hour, Peaks: []snapshot.Peak{{Ref: earlier, Container: "app", Bytes: 282 * mi}}}
	if got := outline(planOf(t, snap, history)); got != "web request 100" {
		t.Errorf("got %q", got)
	}
}

func TestALimitIsNotCheckedWhereTheHeadroomIsUnknown(t *testing.T) {
	for _, measured := range []bool{true, false} {
		snap := clusterOf([]int64{4000}, app{name: "leaker", request: 100, uses: 900, on: []int{0}})
		history := leaksIn(snap, firstPodOf("leaker"))
		if !measured {
			snap.Nodes[0].Summary = nil
		}
		plan := planOf(t, snap, history)
		if len(plan.Items) == 0 || plan.Items[0].Change != report.ChangeLimit {
			t.Fatalf("measured %v: got %q, want a limit", measured, outline(plan))
		}
		if unproved := warningIDs(plan.Items[0]); slices.Contains(unproved, "unchecked-limit") == measured {
			t.Errorf("measured %v: what is unproved is %q", measured, unproved)
		}
	}
}

func TestALimitThatMayStopALeakIsNotRaised(t *testing.T) {
	snap := clusterOf([]int64{4000}, app{name: "leaker", request: 100, limit: 3000, uses: 500, on: []int{0}})
	kill := termination.Termination{Cause: report.CauseOOMKilled, Time: now, Container: "app", LimitBytes: new(3000 * mi)}
	kill.Metadata = report.Metadata{Namespace: namespace, Name: snap.Pods[0].Name}
	plan := planOf(t, snap, History{Terminations: []termination.Termination{kill}})
	if len(plan.Items) > 0 || len(plan.Held) != 1 || plan.Held[0].ReasonID != "oomkilled-at-limit" {
		t.Errorf("got %+v", plan)
	}
}

func TestAutoscalersAreFlagged(t *testing.T) {
	web := snapshot.Owner{Kind: snapshot.KindDeployment, Name: "web"}
	for want, policies := range map[string]snapshot.Policies{
		"vpa-overrides": {VerticalAutoscalers: []snapshot.VerticalAutoscaler{{Namespace: namespace, Target: web}}},
		"hpa-on-memory": {Autoscalers: []snapshot.Autoscaler{{Namespace: namespace, Target: web, Min: 1, Max: 2, OnMemory: true}}},
		"": {
			VerticalAutoscalers: []snapshot.VerticalAutoscaler{{Namespace: namespace, Target: web, UpdateMode: "Off"}},
			Autoscalers:         []snapshot.Autoscaler{{Namespace: namespace, Target: web, Min: 1, Max: 2}},
		},
	} {
		snap := clusterOf([]int64{4000}, app{name: "web", request: 100, uses: 400, on: []int{0}})
		snap.Policies.Autoscalers, snap.Policies.VerticalAutoscalers = policies.Autoscalers, policies.VerticalAutoscalers
		if got := strings.Join(warningIDs(planOf(t, snap, History{}).Items[0]), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// drawApps gives each node as much as its pods request or use, and some to spare.
func drawApps(t *rapid.T) (allocatables []int64, apps []app) {
	allocatables = rapid.SliceOfN(rapid.Int64Range(20, 3000), 1, 3).Draw(t, "spare")
	for i := range rapid.IntRange(1, 5).Draw(t, "apps") {
		a := app{name: fmt.Sprint("app", i)}
		a.request = 32 * rapid.Int64Range(0, 20).Draw(t, "request")
		a.uses = rapid.Int64Range(1, 1500).Draw(t, "uses")
		a.on = rapid.SliceOfN(rapid.IntRange(0, len(allocatables)-1), 1, 3).Draw(t, "on")
		a.priority = 1000 * rapid.Int32Range(0, 1).Draw(t, "priority")
		if a.request > 0 && rapid.Bool().Draw(t, "limited") {
			a.limit = max(a.request, a.uses) + rapid.Int64Range(0, 500).Draw(t, "above")
		}
		for _, node := range a.on {
			allocatables[node] += max(a.request, a.uses)
		}
		apps = append(apps, a)
	}
	return allocatables, apps
}

func TestEveryPlanKeepsItsRules(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		allocatables, apps := drawApps(t)
		snap := clusterOf(allocatables, apps...)
		before, _ := json.Marshal(snap)
		plan := planOf(t, snap, History{})
		if after, _ := json.Marshal(snap); string(after) != string(before) {
			t.Fatal("the snapshot was changed")
		}
		if again := planOf(t, snap, History{}); outline(again) != outline(plan) {
			t.Fatalf("it gave %s, and then %s", outline(plan), outline(again))
		}
		if plan.First != nil && strings.Contains(plan.First.Command, "delete") {
			t.Fatalf("one sample gives %s", plan.First.Command)
		}
		for _, was := range apps {
			checkChanges(t, was, slices.DeleteFunc(slices.Clone(plan.Items), func(c report.Change) bool { return c.Metadata.Name != was.name }))
		}
	})
}

func checkChanges(t *rapid.T, was app, changes []report.Change) {
	request, limit := was.request*mi, was.limit*mi
	for _, c := range changes {
		if (c.Command == "") != (c.Change == report.ChangeCapacity) || c.SizedFrom != report.OneSample || c.Basis != report.Estimated {
			t.Fatalf("got %+v", c)
		}
		switch c.Change {
		case report.ChangeRequest:
			request = *c.ToBytes
		case report.ChangeLimit:
			limit = *c.ToBytes
		default:
			return
		}
	}
	switch {
	case len(changes) == 0:
	case request < was.request*mi, limit < was.limit*mi:
		t.Fatalf("%+v is lowered from one sample, to %d and %d", was, request, limit)
	case limit > 0 && (request > limit || limit < was.uses*mi):
		t.Fatalf("%+v gets a request of %d and a limit of %d", was, request, limit)
	case was.limit == 0 && limit > 0:
		t.Fatalf("%+v gets a first limit from one sample", was)
	case request < was.uses*mi:
		t.Fatalf("%+v is not helped by %+v", was, changes)
	}
}

// On the lab, a leaker was evicted short of its new limit, and the neighbour that it had evicted before was then named as the cause.
func TestALeakEvictedBelowItsLimitGetsNoLargerRequest(t *testing.T) {
	evicted := func(workload string, uses int64) termination.Termination {
		return termination.Termination{
			Metadata: report.Metadata{Namespace: namespace, Name: workload + "-6c7d8f9bb-x2x4q"}, Node: "n0", Container: "app",
			Cause: report.CauseMemoryPressure, Time: now.Add(-time.Minute), UsageBytes: new(uses * mi), RequestBytes: new(100 * mi),
		}
	}
	snap := clusterOf([]int64{1400},
		app{name: "leaker", request: 100, limit: 1300, uses: 30, on: []int{0}}, app{name: "web", request: 240, uses: 185, on: []int{0}})
	if got := outline(planOf(t, snap, History{Terminations: []termination.Termination{evicted("web", 185), evicted("leaker", 1250)}})); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestAGrowingPodWithNoRequestGetsASmallOne(t *testing.T) {
	snap := clusterOf([]int64{1400, 1400}, app{name: "leaker", uses: 1100, on: []int{0}}, app{name: "web", request: 240, uses: 185, on: []int{0}})
	plan := planForLeaks(t, snap, "leaker")
	if len(plan.Items) != 2 || plan.Items[1].Change != report.ChangeRequest || *plan.Items[1].ToBytes > 64*mi {
		t.Errorf("got %s", outline(plan))
	}
}

func TestALeakWithALimitAboveTheNodeIsStillTheProbableCause(t *testing.T) {
	snap := clusterOf([]int64{1400, 4000},
		app{name: "leaker", request: 100, limit: 4096, uses: 1100, on: []int{0}}, app{name: "web", request: 240, uses: 185, on: []int{0}})
	if plan := planOf(t, snap, History{}); len(plan.Items) != 0 || len(plan.Held) != 1 || plan.Held[0].Name != "leaker" {
		t.Errorf("from one sample, got %+v", plan.Items)
	}
	if plan := planForLeaks(t, snap, "leaker"); len(plan.Items) != 1 || plan.Items[0].Change != report.ChangeLimit || *plan.Items[0].ToBytes > 1400*mi {
		t.Errorf("with history, got %q", outline(plan))
	}
}

func TestAnOrdinaryRolloutHoldsNoAdviceBack(t *testing.T) {
	snap := clusterOf([]int64{1400}, app{name: "web", request: 32, limit: 256, uses: 121, on: []int{0}})
	snap.Policies.Workloads[0].Revision = "2"
	snap.Pods[0].Created = now.Add(-time.Minute)
	if plan := planOf(t, snap, History{}); len(plan.Items) != 1 || *plan.Items[0].ToBytes < 121*mi {
		t.Errorf("got %q, and held %v", outline(plan), plan.Held)
	}
}

func TestAPodOlderThanItsTemplateIsReported(t *testing.T) {
	snap := clusterOf([]int64{1400}, app{name: "db", request: 20, uses: 51, on: []int{0}})
	snap.Policies.Workloads[0] = clusterOf([]int64{1400}, app{name: "db", request: 64, on: []int{0}}).Policies.Workloads[0]
	if plan := planOf(t, snap, History{}); len(plan.Items) > 0 || len(plan.Held) != 1 {
		t.Errorf("got %q, and held %v", outline(plan), plan.Held)
	}
}

// The values are from a real incident, in which the kubelet's message was 900Mi behind the leak.
func TestAPodThatMayHaveGrownUnmeasuredIsLeftUnchanged(t *testing.T) {
	terminated := termination.Termination{
		Metadata: report.Metadata{Namespace: namespace, Name: "leaker-6c7d8f9bb-x2x4q"}, Node: "n0", Container: "app",
		Cause: report.CauseMemoryPressure, Time: now.Add(-time.Minute), UsageBytes: new(244 * mi), RequestBytes: new(62 * mi),
	}
	for limit, held := range map[int64]int{1200: 1, 400: 0} {
		snap := clusterOf([]int64{1400},
			app{name: "leaker", request: 62, limit: limit, uses: 30, on: []int{0}}, app{name: "web", request: 448, uses: 330, on: []int{0}})
		if plan := planOf(t, snap, History{Terminations: []termination.Termination{terminated}}); len(plan.Held) != held || len(plan.Items) != 1-held {
			t.Errorf("with a limit of %dMi: got %q, and held %v", limit, outline(plan), plan.Held)
		}
	}
}
