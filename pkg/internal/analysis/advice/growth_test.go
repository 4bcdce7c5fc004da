package advice

import (
	"strings"
	"testing"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/growth"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// corner is a point of a curve: so many MiB, so long ago. Usage moves in a straight line to the next, unless it is before a gap.
type corner struct {
	ago       time.Duration
	mib       int64
	beforeGap bool
}

// curveThrough samples a line with the steps that Prometheus is asked for.
func curveThrough(pod string, corners ...corner) snapshot.Curve {
	curve := curveOf(pod, "n0")
	for i, from := range corners[:len(corners)-1] {
		to := corners[i+1]
		for ago := from.ago; ago > to.ago && !from.beforeGap; {
			bytes := from.mib*mi + int64(float64((to.mib-from.mib)*mi)*float64(from.ago-ago)/float64(from.ago-to.ago))
			curve.Spans = append(curve.Spans, snapshot.Measurement(now.Add(-ago), bytes))
			switch {
			case ago > 25*time.Hour:
				ago -= 30 * time.Minute
			case ago > time.Hour:
				ago -= 2 * time.Minute
			default:
				ago -= 15 * time.Second
			}
		}
	}
	return curve
}

// In each case the pod now uses 1500Mi on a tight node.
func TestWhichCurvesGetALimit(t *testing.T) {
	const m, h = time.Minute, time.Hour
	const earlierPod, hook = "big-6c7d8f9bb-x2x4q", "big-migrate-x7k2p"
	leak := []corner{{ago: 5 * h, mib: 600}, {ago: 20 * m, mib: 600}}
	for name, c := range map[string]struct {
		corners          []corner
		other            snapshot.Curve
		limited, deleted bool
	}{
		"a fast leak":                    {corners: leak, limited: true, deleted: true},
		"a leak over four days":          {corners: []corner{{ago: 120 * h, mib: 300}, {ago: 96 * h, mib: 300}}, limited: true, deleted: true},
		"flat after a gap":               {corners: []corner{{ago: 40 * h, mib: 600}, {16 * h, 600, true}, {ago: 10 * h, mib: 1500}}},
		"flat after a short gap":         {corners: []corner{{ago: 5 * h, mib: 600}, {65 * m, 600, true}, {ago: 45 * m, mib: 1500}}},
		"a cache that has filled":        {corners: []corner{{ago: 108 * h, mib: 100}, {ago: 12 * h, mib: 1500}}},
		"falling by itself":              {corners: []corner{{ago: 20 * h, mib: 600}, {ago: 10 * h, mib: 600}, {ago: h, mib: 1630}}},
		"a start-up after a wait":        {corners: []corner{{ago: 8 * m, mib: 60}, {ago: 5 * m, mib: 60}}},
		"an even warm-up":                {corners: []corner{{ago: 20 * m, mib: 1000}}},
		"a start-up after another's pod": {corners: []corner{{ago: 5 * m, mib: 60}}, other: curveThrough(hook, corner{ago: h, mib: 50}, corner{ago: 50 * m, mib: 50})},
		"a release that has warmed up":   {corners: []corner{{ago: 24 * m, mib: 100}, {ago: 4 * m, mib: 1500}}, other: curveThrough(earlierPod, corner{ago: 9 * h, mib: 1100}, corner{ago: 25 * m, mib: 1100})},
		"under an earlier pod's plateau": {corners: leak, other: curveThrough(earlierPod, corner{ago: 110 * h, mib: 100}, corner{ago: 14 * h, mib: 2400}, corner{ago: 6 * h, mib: 2400})},
		"more load, which levels off":    {corners: []corner{{ago: 5 * h, mib: 600}, {ago: 80 * m, mib: 600}, {ago: 60 * m, mib: 1200}}},
		"a little above earlier cycles":  {corners: []corner{{ago: 36 * h, mib: 600}, {ago: 24 * h, mib: 1300}, {ago: 12 * h, mib: 600}}},
	} {
		snap := clusterOf([]int64{4096, 4096}, app{name: "big", request: 512, uses: 1500, on: []int{0}}, app{name: "web", request: 2500, uses: 2400, on: []int{0}})
		history := leaksIn(snap, firstPodOf("big"))
		history.Curves = append(history.Curves[1:], curveThrough(firstPodOf("big"), append(c.corners, corner{mib: 1500})...), c.other)
		snap.Pods[0].Created = now.Add(-c.corners[0].ago)
		plan := planOf(t, snap, history)
		limited := len(plan.Items) > 0 && plan.Items[0].Pattern == report.Growing
		if deleted := strings.Contains(plan.First.Command, "delete"); limited != c.limited || deleted != c.deleted {
			t.Errorf("%s: got %q, and the first step %q", name, outline(plan), plan.First.Command)
		}
	}
}

func TestTheLargestOverageMayBeALeakUnderALimit(t *testing.T) {
	snap := clusterOf([]int64{4096},
		app{name: "leak", request: 256, limit: 3000, uses: 1200, on: []int{0}},
		app{name: "db", request: 1000, limit: 2000, uses: 1300, on: []int{0}},
		app{name: "other", request: 1500, uses: 1450, on: []int{0}})
	if plan := planOf(t, snap, History{}); strings.Contains(outline(plan), "leak") || len(plan.Held) != 1 || plan.Held[0].Name != "leak" {
		t.Errorf("got %q, and held %v", outline(plan), plan.Held)
	}
}

func TestAPodWithNoRecentSamplesIsNotTakenToBeNormal(t *testing.T) {
	const h = time.Hour
	for name, own := range map[string]snapshot.Curve{
		"no samples":  {},
		"old samples": curveThrough(firstPodOf("big"), corner{ago: 20 * h, mib: 400}, corner{ago: 7 * h, mib: 400}),
	} {
		snap := clusterOf([]int64{4096, 4096}, app{name: "big", request: 512, uses: 1500, on: []int{0}}, app{name: "web", request: 2500, uses: 2400, on: []int{0}})
		for _, pod := range snap.Pods {
			pod.Created = now.Add(-20 * h)
		}
		web := curveThrough(firstPodOf("web"), corner{ago: 20 * h, mib: 2400}, corner{mib: 2400})
		if plan := planOf(t, snap, History{Curves: []snapshot.Curve{own, web}}); len(plan.Held) != 1 || plan.Held[0].Name != "big" {
			t.Errorf("%s: got %q, and held %v", name, outline(plan), plan.Held)
		}
	}
}

func TestAPodThatStillRisesGetsNoRequestHoweverLongItWasObserved(t *testing.T) {
	for _, observed := range []time.Duration{10 * time.Minute, 39 * time.Minute, 41 * time.Minute, 3 * time.Hour} {
		snap := clusterOf([]int64{16384}, app{name: "big", request: 512, uses: 3800, on: []int{0}})
		snap.Pods[0].Created = now.Add(-48 * time.Hour)
		rising := curveThrough(firstPodOf("big"), corner{ago: observed, mib: 2600}, corner{mib: 3800})
		if plan := planOf(t, snap, History{Curves: []snapshot.Curve{rising}}); strings.Contains(outline(plan), "request") || len(plan.Items)+len(plan.Held) != 1 {
			t.Errorf("after %s: got %q, and held %v", observed, outline(plan), plan.Held)
		}
	}
}

func TestALeakIsStillExaminedAfterARolloutHasEmptiedIt(t *testing.T) {
	for name, c := range map[string]struct {
		age                time.Duration
		oldPeak, oldMean   int64
		isWorthExamination bool
	}{
		"a leak that was just replaced":   {age: 2 * time.Minute, oldPeak: 900, oldMean: 450, isWorthExamination: true},
		"a steady pod that was replaced":  {age: 2 * time.Minute, oldPeak: 310, oldMean: 300},
		"a leak that was replaced before": {age: 72 * time.Hour, oldPeak: 900, oldMean: 450},
	} {
		snap := clusterOf([]int64{16384}, app{name: "big", request: 512, uses: 300, on: []int{0}})
		snap.Pods[0].Created = now.Add(-c.age)
		old := snapshot.Ref{Namespace: snap.Pods[0].Namespace, Name: "big-6c7d8f9bb-x2x4q"}
		peaks := []snapshot.Peak{{Ref: snap.Pods[0].Ref(), Bytes: 300 * mi, Mean: 300 * mi}, {Ref: old, Bytes: c.oldPeak * mi, Mean: c.oldMean * mi}}
		if got, _ := New(nodeview.Of(snap, nodeview.Options{}), History{Peaks: peaks}).WorthExamining(""); (got != nil) != c.isWorthExamination {
			t.Errorf("%s: examines %v", name, got)
		}
	}
}

// The last sample of a pod that is being deleted shows its emptied cgroup.
func TestALeakIsRememberedWhileItsPodTerminates(t *testing.T) {
	snap := clusterOf([]int64{4096, 4096}, app{name: "big", request: 512, uses: 1500, on: []int{0}})
	pod := snap.Pods[0]
	pod.Created, pod.Deleted = now.Add(-5*time.Hour), now
	curve := curveThrough(pod.Name, corner{ago: 5 * time.Hour, mib: 600}, corner{ago: 20 * time.Minute, mib: 600}, corner{mib: 1500})
	curve.Spans = append(curve.Spans, snapshot.Span{From: now.Unix() - 15, To: now.Unix(), Low: 0, High: 1500 * mi})
	whole := growth.New(snap, []snapshot.Curve{curve}, nil).Of(pod.Subject(), snapshot.MemoryResource).Whole()
	if whole.Pattern != report.Growing || whole.HealthyPeak > 650*mi {
		t.Errorf("got the pattern %s, and a healthy peak of %dMi", whole.Pattern, whole.HealthyPeak/mi)
	}
}
