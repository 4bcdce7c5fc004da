package prometheus

import (
	"slices"
	"testing"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

var testEnd = time.Unix(1_800_000_000, 0).UTC()

func TestPeriodOf(t *testing.T) {
	for name, c := range map[string]struct {
		length    time.Duration
		steps     int
		wantStep  time.Duration
		wantSteps int
	}{
		"divides evenly":                   {time.Hour, 60, time.Minute, 60},
		"one step":                         {time.Hour, 1, time.Hour, 1},
		"no step is under 10s":             {time.Minute, 60, 10 * time.Second, 6},
		"no step is over a day":            {7 * units.Day, 1, units.Day, 7},
		"a day and a half is two steps":    {36 * time.Hour, 1, 18 * time.Hour, 2},
		"a step is rounded up to a second": {100 * time.Second, 3, 34 * time.Second, 3},
		"shorter than one step":            {time.Second, 60, 10 * time.Second, 1},
	} {
		got := periodOf(c.length, testEnd, c.steps)
		if got.step != c.wantStep || got.steps() != c.wantSteps || !got.to.Equal(testEnd) {
			t.Errorf("%s: %d steps of %s until %s", name, got.steps(), got.step, got.to)
		}
	}
}

func TestAStepIncludesItsEndButNotItsStart(t *testing.T) {
	within := periodWithStep(3*time.Minute, testEnd, time.Minute)
	const outside = -1
	for sinceStart, want := range map[time.Duration]int{
		-time.Second: outside, 0: outside, time.Second: 0, time.Minute: 0, 61 * time.Second: 1, 3 * time.Minute: 2, 181 * time.Second: outside,
	} {
		index, inside := within.stepIndex(within.from.Add(sinceStart))
		if inside != (want != outside) || inside && index != want {
			t.Errorf("%s after the start: step %d, inside %t", sinceStart, index, inside)
		}
	}
	if !within.endOf(2).Equal(testEnd) {
		t.Errorf("the last step ends at %s", within.endOf(2))
	}
}

func TestOneStep(t *testing.T) {
	for step, want := range map[time.Duration]time.Duration{time.Hour: 12 * time.Second, time.Minute: 5 * time.Second} {
		end := testEnd.Add(-step)
		got := periodWithStep(units.Day, testEnd, step).oneStep(end, 300)
		if got.step != want || got.length() != step || !got.to.Equal(end) {
			t.Errorf("a step of %s gives %+v", step, got)
		}
	}
}

func TestPieces(t *testing.T) {
	const hour = time.Hour
	for name, c := range map[string]struct {
		length, step time.Duration
		series       int
		want         []time.Duration
	}{
		"a short period":       {hour, time.Minute, 100, []time.Duration{hour}},
		"no series":            {hour, time.Minute, 0, []time.Duration{hour}},
		"at most a day":        {60 * hour, hour, 100, []time.Duration{24 * hour, 24 * hour, 12 * hour}},
		"at most 5,000 steps":  {units.Day, 10 * time.Second, 1, []time.Duration{50_000 * time.Second, 36_400 * time.Second}},
		"at most 5M samples":   {2 * hour, time.Minute, 100_000, []time.Duration{50 * time.Minute, 50 * time.Minute, 20 * time.Minute}},
		"at least a full step": {2 * hour, hour, 1_000_000, []time.Duration{hour, hour}},
	} {
		var got []time.Duration
		for _, piece := range periodWithStep(c.length, testEnd, c.step).limitedFor(c.series, time.Minute).pieces() {
			got = append(got, piece.length())
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestStepsAreShortNearEachMomentAndLeaveNoGap(t *testing.T) {
	end := testEnd.Add(7 * time.Second)
	incident := end.Add(-3*units.Day - 17*time.Minute)
	past := Past{Interval: snapshot.Interval{From: end.Add(-7 * units.Day), To: end}, Moments: []time.Time{incident, end}}
	all := past.periods()
	stepAt := func(at time.Time) time.Duration {
		return all[slices.IndexFunc(all, func(p period) bool { return !p.to.Before(at) })].step
	}
	for at, want := range map[time.Time]time.Duration{
		end: 15 * time.Second, end.Add(-29 * time.Minute): 15 * time.Second, end.Add(-3 * time.Hour): 2 * time.Minute,
		end.Add(-25 * time.Hour): 10 * time.Minute, end.Add(-2 * units.Day): 30 * time.Minute,
		incident.Add(time.Minute): 15 * time.Second, incident.Add(-time.Hour): 2 * time.Minute, incident.Add(time.Hour): 30 * time.Minute,
	} {
		if got := stepAt(at); got != want {
			t.Errorf("%s before the end, the step is %s, want %s", end.Sub(at), got, want)
		}
	}
	for i, each := range all {
		if i > 0 && !each.from.Equal(all[i-1].to) || each.from.Unix()%int64(each.step.Seconds()) != 0 {
			t.Errorf("period %d, %+v, does not follow the one before it at a multiple of its step", i, each)
		}
	}
	if all[0].from.After(past.From) || all[len(all)-1].to.Sub(end) >= 15*time.Second {
		t.Errorf("the periods cover %s to %s", all[0].from, all[len(all)-1].to)
	}
}

func TestPresentIntervals(t *testing.T) {
	// With a step of 60s, a gap of up to 360s does not end an interval.
	for name, c := range map[string]struct {
		times []int64
		want  [][2]int64
	}{
		"no samples":        {},
		"one sample":        {[]int64{60}, [][2]int64{{60, 60}}},
		"the longest gap":   {[]int64{60, 420}, [][2]int64{{60, 420}}},
		"one second longer": {[]int64{60, 120, 481}, [][2]int64{{60, 120}, {481, 481}}},
	} {
		var points []point
		for _, at := range c.times {
			points = append(points, point{unix: at})
		}
		var got [][2]int64
		for _, interval := range presentIntervals(points, time.Minute) {
			got = append(got, [2]int64{interval.From.Unix(), interval.To.Unix()})
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
