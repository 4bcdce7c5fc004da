package growth

import (
	"slices"
	"testing"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

func TestHealthyPeak(t *testing.T) {
	start := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	// Each value is in MiB, and 30 seconds after the one before.
	flat := func(mib int64, count int) []int64 { return slices.Repeat([]int64{mib}, count) }
	climb := []int64{130, 160, 190, 220, 250, 280, 310, 340}
	leak := slices.Concat(flat(100, 10), climb)
	for name, c := range map[string]struct {
		mib           []int64
		killedAfter   int
		finite, ended bool
		want          int64
	}{
		"steady":                              {mib: flat(452, 20), want: 452},
		"a leak that goes on":                 {mib: leak, want: 100},
		"a sawtooth":                          {mib: slices.Concat(climb, []int64{403}, climb), want: 403},
		"a start-up that has levelled off":    {mib: slices.Concat(climb, flat(370, 6)), want: 370},
		"a step":                              {mib: slices.Concat(flat(200, 100), flat(300, 6)), want: 300},
		"a burst that ended by itself":        {mib: slices.Concat(leak, flat(100, 2)), want: 340},
		"a spike in the last sample":          {mib: slices.Concat(flat(100, 10), []int64{600}), want: 600},
		"a Job that succeeded":                {mib: climb, finite: true, ended: true, want: 340},
		"a Job that was evicted":              {mib: leak, finite: true, ended: true, killedAfter: len(leak), want: 100},
		"a leak that was deleted":             {mib: slices.Concat(leak, []int64{90, 0}), ended: true, want: 100},
		"a leak that was killed, and resumed": {mib: slices.Concat(leak, leak), killedAfter: len(leak), want: 100},
		"a restart that was no kill":          {mib: slices.Concat(leak, leak), want: 340},
		"a deleted pod with few samples":      {mib: []int64{100, 400}, ended: true, want: 400},
		"a pod that has only grown":           {mib: climb, want: 0},
	} {
		run := Run{Finite: c.finite, Ended: c.ended}
		for i, mib := range c.mib {
			run.Samples = append(run.Samples, snapshot.Sample{Time: start.Add(time.Duration(i) * 30 * time.Second), Bytes: mib * units.Mi})
		}
		if c.killedAfter > 0 {
			run.Kills = []time.Time{run.Samples[c.killedAfter-1].Time.Add(10 * time.Second)}
		}
		if got := run.HealthyPeak() / units.Mi; got != c.want {
			t.Errorf("%s: got %dMi, want %dMi", name, got, c.want)
		}
	}
}
