package growth

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
	"github.com/kubectl-headroom/kubectl-headroom/test/seeded"
	"github.com/kubectl-headroom/kubectl-headroom/test/shapes"
)

const (
	mi   = units.Mi
	node = "worker"
	// draws is the number of workloads of each shape.
	draws = 60
)

var epoch = time.Date(2026, 12, 25, 0, 0, 0, 0, time.UTC)

// source turns samples into spans as one of the product's sources does.
type source func(samples []shapes.Sample, now time.Duration) []snapshot.Span

func spanOf(sample shapes.Sample) snapshot.Span {
	return snapshot.Measurement(epoch.Add(sample.At), int64(sample.MiB*float64(mi)))
}

func fromWatch(samples []shapes.Sample, _ time.Duration) (all []snapshot.Span) {
	for _, sample := range samples {
		all = Add(all, snapshot.MemoryResource, spanOf(sample))
	}
	return all
}

// fromQuietWatch removes the noise, as in a program that allocates nothing while it is idle. A watch then joins many samples into one span.
func fromQuietWatch(samples []shapes.Sample, now time.Duration) []snapshot.Span {
	samples = slices.Clone(samples)
	for i := 1; i < len(samples); i++ {
		if last := samples[i-1].MiB; math.Abs(samples[i].MiB-last) < 0.03*last {
			samples[i].MiB = last
		}
	}
	return fromWatch(samples, now)
}

func fromPrometheus(samples []shapes.Sample, now time.Duration) (all []snapshot.Span) {
	for _, sample := range samples {
		step := 15 * time.Second
		for _, tier := range [][2]time.Duration{{2 * time.Minute, 30 * time.Minute}, {10 * time.Minute, 4 * time.Hour}, {30 * time.Minute, 26 * time.Hour}} {
			if now-sample.At.Truncate(tier[0])-tier[0] >= tier[1] {
				step = tier[0]
			}
		}
		span := spanOf(sample)
		span.From = epoch.Add(sample.At.Truncate(step)).Unix()
		span.To = span.From + int64(step.Seconds())
		if last := len(all) - 1; last >= 0 && all[last].To == span.To {
			all[last] = all[last].Join(span)
		} else {
			all = append(all, span)
		}
	}
	return all
}

func ownerOf(name string, w shapes.Workload) snapshot.Owner {
	if w.IsCronJob {
		return snapshot.Owner{Kind: snapshot.KindCronJob, Name: name}
	}
	return snapshot.Owner{Kind: snapshot.KindDeployment, Name: name}
}

// historyOf puts the workloads on one node, with the ends of their histories at the same time.
func historyOf(read source, workloads map[string]shapes.Workload) *History {
	const now = 30 * 24 * time.Hour
	snap := &snapshot.Snapshot{TakenAt: epoch.Add(now), Nodes: []*snapshot.Node{{Name: node}}}
	var curves []snapshot.Curve
	var kills []Kill
	for name, w := range workloads {
		shift := now - w.Length
		for i, pod := range w.Pods {
			curve := snapshot.Curve{Owner: ownerOf(name, w), Consumer: snapshot.Consumer{Node: node, Resource: snapshot.MemoryResource}}
			curve.Namespace, curve.Pod = "shop", fmt.Sprint(name, ".", i)
			for _, at := range append(pod.Restarts, pod.Created) {
				curve.Starts = append(curve.Starts, epoch.Add(at+shift).Unix())
			}
			if last := len(pod.Restarts) - 1; last >= 0 {
				kills = append(kills, Kill{Pod: curve.Ref(), Time: epoch.Add(pod.Restarts[last] + shift)})
			}
			samples := slices.Clone(pod.Samples)
			for j := range samples {
				samples[j].At += shift
			}
			if len(samples) > 0 && now-samples[len(samples)-1].At <= 30*time.Second {
				snap.Pods = append(snap.Pods, &snapshot.Pod{Namespace: "shop", Name: curve.Pod, Node: node, Owner: curve.Owner})
			}
			curve.Spans = read(samples, now)
			curves = append(curves, curve)
		}
	}
	snap.Sort()
	return New(snap, curves, kills)
}

func profileOf(read source, w shapes.Workload) *Profile {
	owner := ownerOf("app", w)
	subject := snapshot.Subject{Kind: owner.Kind, Namespace: "shop", Name: owner.Name}
	return historyOf(read, map[string]shapes.Workload{"app": w}).Of(subject, snapshot.MemoryResource).Whole()
}

// eachShape calls judge for many workloads of each shape, from each source. It allows 5% of them to be wrong, and none to be harmful.
func eachShape(t *testing.T, all map[string]shapes.Draw, judge func(shapes.Workload, *Profile) (wrong, harmful string)) {
	for name, draw := range all {
		for from, read := range map[string]source{"a watch": fromWatch, "a quiet watch": fromQuietWatch, "Prometheus": fromPrometheus} {
			t.Run(name+" from "+from, func(t *testing.T) {
				t.Parallel()
				var mistakes []string
				for seed := range uint64(draws) {
					w := draw(rand.New(rand.NewPCG(seed, 1)))
					wrong, harmful := judge(w, profileOf(read, w))
					if harmful != "" {
						t.Errorf("seed %d, after %s: %s", seed, w.Length, harmful)
					} else if wrong != "" {
						mistakes = append(mistakes, fmt.Sprintf("seed %d, after %s: %s", seed, w.Length, wrong))
					}
				}
				if len(mistakes) > draws/20 {
					t.Errorf("%d of %d are wrong:\n%s", len(mistakes), draws, strings.Join(mistakes[:draws/20], "\n"))
				}
			})
		}
	}
}

// peakIsTooLow allows for the part of a peak that falls between two samples. A limit has a larger margin than that.
func peakIsTooLow(w shapes.Workload, got *Profile) string {
	if float64(got.HealthyPeak) < 0.85*w.HealthyPeak*float64(mi) {
		return fmt.Sprintf("the healthy peak is %dMi, and not %.0fMi", got.HealthyPeak/mi, w.HealthyPeak)
	}
	return ""
}

func TestAHealthyWorkloadIsNeverGrowing(t *testing.T) {
	eachShape(t, shapes.Healthy(), func(w shapes.Workload, got *Profile) (wrong, harmful string) {
		switch {
		case got.Pattern == report.Growing:
			return "", fmt.Sprintf("it is growing: %+v", got.Growths[0])
		case !slices.Contains(w.Patterns, got.Pattern):
			wrong = "it is " + string(got.Pattern)
		}
		return wrong, peakIsTooLow(w, got)
	})
}

func TestALeakIsGrowingAtItsRate(t *testing.T) {
	eachShape(t, shapes.Leaks(), func(w shapes.Workload, got *Profile) (wrong, harmful string) {
		switch rate := float64(RateOf(got.Current())) / float64(mi); {
		case got.Pattern != report.Growing:
			return "it is " + string(got.Pattern), ""
		case rate < w.LeakPerHour*0.6 || rate > w.LeakPerHour*1.5:
			wrong = fmt.Sprintf("it grows by %.0fMi an hour, and not by %.0fMi", rate, w.LeakPerHour)
		case float64(got.HealthyPeak)/float64(mi) > w.HealthyPeak+w.LeakPerHour*w.Length.Hours()/4:
			wrong = fmt.Sprintf("the healthy peak of %dMi includes the leak, and is not %.0fMi", got.HealthyPeak/mi, w.HealthyPeak)
		}
		return wrong, peakIsTooLow(w, got)
	})
}

// neighbours returns one workload of each shape whose usage is normal for it.
func neighbours(random *rand.Rand) map[string]shapes.Workload {
	all := map[string]shapes.Workload{}
	for _, name := range []string{"steady", "sawtooth", "cron burst", "spikes", "daily wave"} {
		all[name] = shapes.Healthy()[name](random)
	}
	return all
}

func TestALeakIsTheCauseAmongBusyNeighbours(t *testing.T) {
	for name, draw := range shapes.Leaks() {
		// After a restart, the leak holds no memory.
		if name == "across restarts" || name == "with a plateau" {
			continue
		}
		wrong := 0
		for seed := range uint64(draws / 5) {
			random := rand.New(rand.NewPCG(seed, 2))
			all := neighbours(random)
			all["leak"] = draw(random)
			h := historyOf(fromPrometheus, all)
			causes := h.Explain(Shortage{Node: node, Resource: snapshot.MemoryResource, Time: timeOf(h.now), Capacity: 4 * units.Gi}).Causes
			if len(causes) == 0 || causes[0].Workload.Name != "leak" {
				wrong++
			}
		}
		if wrong > 1 {
			t.Errorf("%s: the leak is not the first cause %d times", name, wrong)
		}
	}
}

func TestANodeOfBusyNeighboursIsOvercommittedAndHasNoForecast(t *testing.T) {
	for seed := range uint64(draws / 2) {
		h := historyOf(fromPrometheus, neighbours(rand.New(rand.NewPCG(seed, 3))))
		if got := h.Explain(Shortage{Node: node, Resource: snapshot.MemoryResource, Time: timeOf(h.now), Capacity: 16 * units.Gi}); !got.Overcommitted {
			t.Errorf("seed %d: got %+v", seed, got.Causes)
		}
		if got := h.Forecast(node, snapshot.MemoryResource, func(snapshot.Ref) (int64, bool) { return Unlimited, true }); got.PerSecond > 0 {
			t.Errorf("seed %d: %s is expected to go on rising", seed, got.Fastest)
		}
	}
}

func TestTheMarginOfARequestFollowsTheSpreadAndTheHistory(t *testing.T) {
	const peak, week = 1000 * mi, 7 * units.Day
	calm, spiky, brief := Request(peak, peak, week), Request(peak, peak/5, week), Request(peak, peak, 10*time.Minute)
	if calm <= peak || calm > peak*115/100 || spiky <= calm+peak/10 || brief <= calm+peak/10 {
		t.Errorf("a peak of 1000Mi gets %dMi if calm, %dMi if spiky and %dMi after ten minutes", calm/mi, spiky/mi, brief/mi)
	}
}

// Spans can come from a file, so any numbers must give an answer.
func TestAnySpansGiveAnAnswer(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		curve := snapshot.Curve{Consumer: snapshot.Consumer{Node: node, Resource: snapshot.MemoryResource, Namespace: "shop", Pod: "app"}}
		at := epoch.Unix()
		for range rapid.IntRange(1, 40).Draw(t, "spans") {
			span := snapshot.Span{From: at + rapid.Int64Range(0, 100).Draw(t, "gap"), Low: rapid.Int64Range(0, 900).Draw(t, "low") * mi}
			span.To, span.High = span.From+rapid.Int64Range(1, 900).Draw(t, "length"), span.Low+rapid.Int64Range(0, 100).Draw(t, "range")*mi
			curve.Spans, at = append(curve.Spans, span), span.To
		}
		curve.Starts = rapid.SliceOfN(rapid.Int64Range(epoch.Unix()-100, at), 0, 8).Draw(t, "starts")
		h := New(&snapshot.Snapshot{TakenAt: timeOf(at)}, []snapshot.Curve{curve}, nil)
		profile := h.analyse(h.familyOf(&curve)).Whole()
		if profile.HealthyPeak > spans(curve.Spans).peak() || profile.Usual > profile.HealthyPeak {
			t.Fatalf("got %+v", profile)
		}
		profile.Timeline(curve.Ref())
		h.Explain(Shortage{Node: node, Resource: snapshot.MemoryResource, Time: timeOf(rapid.Int64Range(epoch.Unix(), at).Draw(t, "shortage"))})
		h.Forecast(node, snapshot.MemoryResource, func(snapshot.Ref) (int64, bool) { return 0, true }).TimeToUse(mi, false)
	})
}
