package growth

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// Times are in minutes from the last sample before a death, on a node of 4000Mi. Sizes are in Mi, and negative for no sample.
func TestGrowers(t *testing.T) {
	death := time.Date(2026, 12, 25, 3, 12, 0, 0, time.UTC)
	type shape = func(minute float64) float64
	flat := func(size float64) shape { return func(float64) float64 { return size } }
	ramp := func(from, to, start, end float64) shape {
		return func(m float64) float64 { return from + (to-from)*min(max((m-start)/(end-start), 0), 1) }
	}
	since := func(start float64, of shape) shape {
		return func(m float64) float64 {
			if m < start {
				return -1
			}
			return of(m)
		}
	}
	sawtooth := func(m float64) float64 { return 500 + float64(int(m+600)%5)*15 }
	curve := func(namespace, name string, of shape) snapshot.Curve {
		c := snapshot.Curve{Ref: snapshot.Ref{Namespace: namespace, Name: name}}
		for minute := -600.0; minute <= 1.5; minute += 0.5 {
			if size := of(minute); size >= 0 {
				c.Samples = append(c.Samples, snapshot.Sample{Time: death.Add(time.Duration(minute * float64(time.Minute))), Bytes: int64(size) * units.Mi})
			}
		}
		return c
	}

	for name, c := range map[string]struct {
		a, b, daemon, rest shape
		room               int64
		podsOnly           bool
		want               []string
	}{
		"a leak beside a larger pod":       {a: flat(2000), b: ramp(100, 1100, -20, 0), want: []string{"b +1000 -20"}},
		"a slow leak beside a collector":   {a: sawtooth, b: ramp(100, 2500, -400, 0), want: []string{"b +2400 -400"}},
		"a neighbour that started before":  {a: since(-8, flat(1500)), b: since(-5, ramp(0, 900, -5, 0)), want: []string{"b +900 -5"}},
		"a jump long ago, then a drift":    {a: ramp(100, 2100, -300, -299), b: ramp(100, 130, -10, 0), want: []string{"a +2000 -300"}},
		"a new pod that fills the node":    {a: flat(1000), b: since(-1, flat(1500)), want: []string{"b +1500 -1"}},
		"two at once":                      {a: ramp(100, 700, -10, 0), b: ramp(100, 1100, -10, 0), want: []string{"b +1000 -10", "a +600 -10"}},
		"a known daemon":                   {a: flat(900), daemon: ramp(100, 1300, -30, 0), want: []string{"/runtime +1200 -30"}},
		"something else on the node":       {a: flat(900), rest: ramp(100, 1300, -30, 0), want: []string{"system +1200 -30"}},
		"no daemon fills the pods' cgroup": {a: ramp(900, 1000, -5, 0), daemon: ramp(100, 1300, -30, 0), podsOnly: true, want: []string{"a +100 -5"}},
		"a jump after the last scrape":     {a: since(-20, flat(1500)), b: ramp(100, 1300, 0, 0.5), room: 1000, want: []string{"b +1200 0"}},
		"a jump that no scrape saw":        {a: since(-20, flat(1500)), b: sawtooth, room: 1000},
		"nobody grew":                      {a: flat(1500), b: flat(700)},
	} {
		leadUp := &snapshot.UsageHistory{Pods: []snapshot.Curve{curve("n", "a", c.a)}}
		if c.b != nil {
			leadUp.Pods = append(leadUp.Pods, curve("n", "b", c.b))
		}
		if c.daemon != nil {
			leadUp.Daemons = []snapshot.Curve{curve("", "/runtime", c.daemon)}
		}
		leadUp.Node = curve("", "", func(m float64) (sum float64) {
			for _, part := range []shape{c.a, c.b, c.daemon, c.rest, flat(200)} {
				if part != nil {
					sum += max(part(m), 0)
				}
			}
			return sum
		})
		var got []string
		for _, g := range Growers(leadUp, NodeState{Time: death, Capacity: 4000 * units.Mi, Room: c.room * units.Mi, PodsOnly: c.podsOnly}) {
			got = append(got, fmt.Sprintf("%s +%d %d", g.Name, (g.Grew()/units.Mi+5)/10*10, int(g.From.Time.Sub(death).Minutes())))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: %v, not %v", name, got, c.want)
		}
	}
}

// On the lab, an evicted pod's replacement came back to the same node and was evicted in its turn.
func TestAReplacementIsNoGrower(t *testing.T) {
	death := time.Date(2026, 12, 25, 3, 12, 0, 0, time.UTC)
	curve := func(name string, from, to int, size func(step int) int64) snapshot.Curve {
		c := snapshot.Curve{Ref: snapshot.Ref{Namespace: "n", Name: name}}
		for step := from; step <= to; step++ {
			c.Samples = append(c.Samples, snapshot.Sample{Time: death.Add(time.Duration(step) * 10 * time.Second), Bytes: size(step) * units.Mi})
		}
		return c
	}
	steady := func(int) int64 { return 190 }
	leakFrom := func(start int, rate int64) func(int) int64 {
		return func(step int) int64 { return int64(step-start+1) * rate }
	}
	leaker := curve("indexer", -38, 0, leakFrom(-38, 24))
	comesBack := curve("db-0", -60, -12, steady)
	comesBack.Samples = append(comesBack.Samples, curve("db-0", -3, 0, steady).Samples...)
	for name, c := range map[string]struct {
		pods []snapshot.Curve
		want string
	}{
		"of a steady pod":     {[]snapshot.Curve{leaker, curve("api-7c-old", -60, -8, steady), curve("api-7c-new", -3, 0, steady)}, "indexer"},
		"in a StatefulSet":    {[]snapshot.Curve{leaker, comesBack}, "indexer"},
		"unless it leaks too": {[]snapshot.Curve{curve("api-7c-old", -60, -20, leakFrom(-60, 24)), curve("api-7c-new", -12, 0, leakFrom(-12, 75))}, "api-7c-new"},
	} {
		growers := Growers(&snapshot.UsageHistory{Pods: c.pods}, NodeState{Time: death, Capacity: 2300 * units.Mi, PodsOnly: true})
		if len(growers) != 1 || growers[0].Name != c.want {
			t.Errorf("%s: %+v", name, growers)
		}
	}
}
