package analysis

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/postmortem"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/trend"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	podSamplesKept = 5
	// horizon is as far ahead as a few minutes of samples can speak for.
	horizon = 24 * time.Hour
	// announceFor is how long a death stays among the notes.
	announceFor = 10 * time.Minute
)

// Tracker remembers the rounds of a watch. It holds only what still exists, so its memory stays flat.
type Tracker struct {
	nodes map[string]trend.Series
	pods  map[report.Ref]podTrack
	// deaths holds those already known. It is nil before the first round, whose deaths are not news.
	deaths map[string]bool
	news   []announcement
}

type podTrack struct {
	uid   types.UID
	usage trend.Series
	rank  int
}

type announcement struct {
	at time.Time
	report.Note
}

// Observe takes in the next snapshot.
func (t *Tracker) Observe(snap *snapshot.Snapshot, options Options) {
	t.noticeDeaths(snap)
	options.Tracker = nil
	a := newAnalyzer(snap, options)
	nodes, pods := make(map[string]trend.Series, len(snap.Nodes)), make(map[report.Ref]podTrack, len(t.pods))
	for _, node := range snap.Nodes {
		v := a.view(node.Name)
		nodes[node.Name] = t.nodes[node.Name]
		if room := v.gauge(a.Resource, v.signals(a.Resource)).Room(); room != nil {
			nodes[node.Name] = nodes[node.Name].Add(trend.Sample{Time: v.signalTime(), Value: *room}, trend.Kept)
		}
		queue, _ := v.queue()
		for _, tenant := range v.tenants {
			track := t.pods[ref(tenant.pod)]
			if track.uid != tenant.pod.UID {
				track = podTrack{uid: tenant.pod.UID} // A StatefulSet reuses names.
			}
			if usage := v.usageOf(tenant); usage != nil {
				track.usage = track.usage.Add(trend.Sample{Time: tenant.sampled, Value: *usage}, podSamplesKept)
			}
			// A pod that is being killed loses its statistics, and would seem to have ranked first.
			if !tenant.noStats || track.rank == 0 {
				track.rank = placeOf(tenant.pod, queue) + 1
			}
			pods[ref(tenant.pod)] = track
		}
	}
	t.nodes, t.pods = nodes, pods
}

// signalTime is when the limiting signal was sampled. The pods' cgroup is not sampled with the node.
func (v *view) signalTime() time.Time {
	switch {
	case v.summary == nil:
		return v.sampled
	case v.signal == eviction.AllocatableMemoryAvailable && v.summary.PodsCgroup != nil:
		return v.summary.PodsCgroup.Time
	}
	return v.summary.Node.Time
}

func (t *Tracker) noticeDeaths(snap *snapshot.Snapshot) {
	t.news = slices.DeleteFunc(t.news, func(n announcement) bool { return snap.TakenAt.Sub(n.at) > announceFor })
	known := map[string]bool{}
	for _, d := range postmortem.Deaths(snap, "") {
		who := d.Metadata.Ref()
		key := fmt.Sprint(who, " ", d.Cause)
		if d.Cause == report.CauseOOMKilled || d.Cause == report.CauseNodeOOM {
			key += " " + d.Time.Format(time.RFC3339)
		}
		track, watched := t.pods[who]
		if known[key] = true; t.deaths[key] || !watched || d.Cause == report.CauseUnknown {
			continue
		}
		had := "it had no rank"
		if track.rank > 0 {
			had = "it was " + units.Ordinal(track.rank) + " in the queue"
		}
		t.news = append(t.news, announcement{snap.TakenAt, report.Note{
			ID: "death: " + key, Remark: true, Nodes: []string{d.Node},
			Message: fmt.Sprintf("%s %s died on %s (%s); %s", snap.TakenAt.Format("15:04:05Z"), who, d.Node, d.Cause, had),
		}})
		delete(t.nodes, d.Node) // What it freed breaks the trend.
	}
	t.deaths = known
}

// announcements puts the latest first, where a short window still shows it.
func (t *Tracker) announcements() (notes []report.Note) {
	for _, n := range slices.Backward(t.news) {
		notes = append(notes, n.Note)
	}
	return notes
}

// trendOf says where the node is heading.
func (v *view) trendOf(node *report.Node) *report.Trend {
	series, least := v.Tracker.nodes[v.node.Name], trend.MinBytes
	if v.Resource == eviction.Inodes || v.Resource == eviction.PIDs {
		least = 20
	}
	result := &report.Trend{Headroom: make([]int64, len(series))}
	for i, sample := range series {
		result.Headroom[i] = sample.Value
	}
	rate, steady := series.Rate(least)
	if !steady || node.State == report.Unknown || node.Stale {
		return result
	}
	result.PerMinute = new(int64(rate * 60))
	if rate >= 0 {
		return result
	}

	var fastest float64
	for _, tenant := range v.tenants {
		if usage := v.Tracker.pods[ref(tenant.pod)].usage; len(usage) > 1 {
			first, last := usage[0], usage[len(usage)-1]
			// A pod is named only if it accounts for a fair part of the fall.
			if own := float64(last.Value-first.Value) / last.Time.Sub(first.Time).Seconds(); own > fastest && own > -rate/10 {
				fastest, result.Fastest = own, new(ref(tenant.pod))
			}
		}
	}
	// Each threshold is reached in its own time, and a soft one then waits out its grace.
	last, left := series[len(series)-1], horizon.Seconds()
	if node.Focus().Headroom == nil {
		left = float64(last.Value) / -rate
	}
	for i := range node.Signals {
		if s := &node.Signals[i]; s.Resource == node.Resource && s.Headroom != nil {
			left = min(left, float64(lowEnd(s))/-rate+float64(s.GraceSeconds))
		}
	}
	if left < horizon.Seconds() {
		result.SecondsLeft = new(int64(max(left-v.snap.TakenAt.Sub(last.Time).Seconds(), 0)))
	}
	return result
}
