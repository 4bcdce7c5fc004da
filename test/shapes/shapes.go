// Package shapes draws seeded workloads whose memory usage has a known shape. They have what public traces lack: restarts, rollouts,
// replicas and short histories.
package shapes

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Sample is a usage in MiB at a time since the start of the history.
type Sample struct {
	At  time.Duration
	MiB float64
}

// Pod is one pod of a workload.
type Pod struct {
	Created time.Duration
	// Restarts are the times at which its container was OOMKilled.
	Restarts []time.Duration
	Samples  []Sample
}

// Workload is a Deployment or a CronJob, with the truth about it.
type Workload struct {
	Pods      []Pod
	IsCronJob bool
	// Length is the length of the history.
	Length time.Duration
	// Patterns are the patterns that describe it correctly.
	Patterns []report.Pattern
	// HealthyPeak is the highest usage that is not a leak, and LeakPerHour the total rate of the leak, both in MiB.
	HealthyPeak, LeakPerHour float64
}

// Draw returns a workload of one shape.
type Draw func(*rand.Rand) Workload

// Healthy returns the shapes that are not leaks, by name.
func Healthy() map[string]Draw {
	return map[string]Draw{
		"steady": steady, "sawtooth": sawtooth, "start-up": startUp, "slow image pull": slowPull, "cron burst": cronBurst, "spikes": spikes,
		"page cache": pageCache, "step": step, "rollout": rollout, "crash loop": crashLoop, "daily wave": dailyWave,
		"refill": refill, "heavier release": heavierRelease,
	}
}

// Leaks returns the shapes that are leaks, by name.
func Leaks() map[string]Draw {
	return map[string]Draw{
		"linear": linearLeak, "stepwise": stepwiseLeak, "over replicas": leakOverReplicas, "under a sawtooth": leakUnderSawtooth,
		"across restarts": leakAcrossRestarts, "in a new release": leakInNewRelease, "with a burst": leakWithBurst,
		"with a plateau": leakWithPlateau,
	}
}

// longAgo is the creation time of a pod that is older than the history.
const longAgo = -30 * 24 * time.Hour

// source draws the parts that all shapes have in common.
type source struct {
	*rand.Rand
	// base is a usual usage in MiB, and scrape the interval of the samples.
	base   float64
	scrape time.Duration
}

func newSource(random *rand.Rand) source {
	s := source{Rand: random, scrape: []time.Duration{10 * time.Second, 30 * time.Second}[random.IntN(2)]}
	s.base = 50 * math.Pow(40, random.Float64())
	return s
}

func (s source) between(from, to float64) float64 { return from + s.Float64()*(to-from) }

func (s source) minutes(from, to float64) time.Duration {
	return time.Duration(s.between(from, to) * float64(time.Minute)).Round(time.Second)
}

// pod samples a function of time, with 1% of noise, from the pod's creation or the start of the history until end.
func (s source) pod(created, end time.Duration, mibAt func(at time.Duration) float64) Pod {
	pod := Pod{Created: created}
	for at := max(created, 0) + time.Duration(s.Int64N(int64(s.scrape))); at <= end; at += s.scrape {
		mib := mibAt(at)
		pod.Samples = append(pod.Samples, Sample{At: at, MiB: mib + min(mib, s.base)*s.between(-0.01, 0.01)})
	}
	return pod
}

// ramp rises from 0 to 1 in a time, and stays there.
func ramp(elapsed, length time.Duration) float64 {
	return min(max(float64(elapsed)/float64(length), 0), 1)
}

func phase(at, period time.Duration) float64 { return float64(at%period) / float64(period) }

func patterns(all ...report.Pattern) []report.Pattern { return all }
