package shapes

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

func steady(random *rand.Rand) Workload {
	s := newSource(random)
	w := Workload{Length: s.minutes(5, 600), Patterns: patterns(report.Steady), HealthyPeak: s.base}
	w.Pods = []Pod{s.pod(longAgo, w.Length, func(time.Duration) float64 { return s.base })}
	return w
}

// sawtooth is a heap that is collected regularly. It has been seen at least three times.
func sawtooth(random *rand.Rand) Workload {
	s := newSource(random)
	period, height := s.minutes(3, 90), s.base*s.between(1, 3)
	w := Workload{Length: time.Duration(float64(period) * s.between(3.2, 8)), Patterns: patterns(report.Cyclic), HealthyPeak: s.base + height}
	w.Pods = []Pod{s.pod(longAgo, w.Length, func(at time.Duration) float64 { return s.base + height*phase(at, period) })}
	return w
}

// startUp is seen at any time from early in its rise until long after it.
func startUp(random *rand.Rand) Workload {
	s := newSource(random)
	rise := s.minutes(1, 25)
	w := Workload{Length: time.Duration(float64(rise) * s.between(0.5, 3)), Patterns: patterns(report.Starting, report.Steady, report.Burst)}
	w.Pods = []Pod{s.pod(0, w.Length, func(at time.Duration) float64 { return s.base * (0.1 + 0.9*ramp(at, rise)) })}
	return w
}

// slowPull has only its sandbox for a long time, and then starts.
func slowPull(random *rand.Rand) Workload {
	s := newSource(random)
	pull, rise := s.minutes(6, 20), s.minutes(3, 10)
	w := Workload{Length: pull + rise, Patterns: patterns(report.Starting)}
	w.Pods = []Pod{s.pod(0, w.Length, func(at time.Duration) float64 { return 0.3 + s.base*ramp(at-pull, rise) })}
	return w
}

// cronBurst is a Job that uses more and more until it succeeds.
func cronBurst(random *rand.Rand) Workload {
	s := newSource(random)
	run := s.minutes(3, 60)
	period := run + s.minutes(4, 60)
	w := Workload{IsCronJob: true, Length: time.Duration(float64(period) * s.between(2, 5)), Patterns: patterns(report.Burst), HealthyPeak: s.base}
	for start := time.Duration(0); start+s.scrape < w.Length; start += period {
		w.Pods = append(w.Pods, s.pod(start, min(start+run, w.Length), func(at time.Duration) float64 { return 5 + s.base*ramp(at-start, run) }))
	}
	return w
}

// spikes has a short peak now and then.
func spikes(random *rand.Rand) Workload {
	s := newSource(random)
	period, height := s.minutes(30, 120), s.base*s.between(1, 5)
	w := Workload{Length: time.Duration(float64(period) * s.between(2, 6)), Patterns: patterns(report.Burst, report.Cyclic), HealthyPeak: s.base + height}
	w.Pods = []Pod{s.pod(longAgo, w.Length, func(at time.Duration) float64 {
		if phase(at, period) < 0.9 {
			return s.base
		}
		return s.base + height*ramp(at%period-period*9/10, period/20)
	})}
	return w
}

// pageCache fills ever more slowly, and is nearly full.
func pageCache(random *rand.Rand) Workload {
	s := newSource(random)
	start, constant := s.minutes(10, 60), s.minutes(1, 30)
	w := Workload{Length: start + time.Duration(float64(constant)*s.between(4, 10)), Patterns: patterns(report.Steady, report.Burst, report.UnknownPattern)}
	w.Pods = []Pod{s.pod(longAgo, w.Length, func(at time.Duration) float64 {
		return s.base * (3 - 2*math.Exp(-float64(max(at-start, 0))/float64(constant)))
	})}
	return w
}

func step(random *rand.Rand) Workload {
	s := newSource(random)
	start, height := s.minutes(10, 300), s.base*s.between(0.5, 4)
	w := Workload{Length: start + s.minutes(1, 120), Patterns: patterns(report.Steady, report.Burst)}
	w.Pods = []Pod{s.pod(longAgo, w.Length, func(at time.Duration) float64 { return s.base + height*ramp(at-start, 30*time.Second) })}
	return w
}

// rollout replaces two replicas with pods that need up to half as much again, and are still warming up or have just done so.
func rollout(random *rand.Rand) Workload {
	s := newSource(random)
	start, rise, more := s.minutes(30, 300), s.minutes(2, 20), s.between(1, 1.5)
	w := Workload{Length: start + time.Duration(float64(rise)*s.between(0.5, 2)), HealthyPeak: s.base}
	w.Patterns = patterns(report.Starting, report.Steady, report.Burst, report.UnknownPattern)
	for range 2 {
		w.Pods = append(w.Pods, s.pod(longAgo, start, func(time.Duration) float64 { return s.base }),
			s.pod(start, w.Length, func(at time.Duration) float64 { return s.base * more * (0.1 + 0.9*ramp(at-start, rise)) }))
	}
	return w
}

// crashLoop is killed at its limit during every start-up.
func crashLoop(random *rand.Rand) Workload {
	s := newSource(random)
	life := s.minutes(2.5, 10)
	w := Workload{Length: time.Duration(float64(life) * s.between(2, 12)), Patterns: patterns(report.Starting, report.UnknownPattern)}
	pod := s.pod(0, w.Length, func(at time.Duration) float64 { return (s.base + 200) * (0.1 + 0.9*phase(at, life)) })
	for at := life; at < w.Length; at += life {
		pod.Restarts = append(pod.Restarts, at)
	}
	w.Pods = []Pod{pod}
	return w
}

func dailyWave(random *rand.Rand) Workload {
	s := newSource(random)
	s.scrape = 5 * time.Minute
	height := s.base * s.between(0.5, 1.5)
	w := Workload{Length: s.minutes(3*24*60, 5*24*60).Round(s.scrape), Patterns: patterns(report.Cyclic), HealthyPeak: s.base + height}
	w.Pods = []Pod{s.pod(longAgo, w.Length, func(at time.Duration) float64 {
		return s.base + height*(1-math.Cos(2*math.Pi*phase(at, 24*time.Hour)))/2
	})}
	w.Length = w.Pods[0].Samples[len(w.Pods[0].Samples)-1].At
	return w
}

// refill is a cache that takes hours to fill again after a rollout. Its earlier filling is older than the history.
func refill(random *rand.Rand) Workload {
	s := newSource(random)
	start, rise := s.minutes(200, 600), s.minutes(60, 240)
	w := Workload{Length: start + time.Duration(float64(rise)*s.between(0.5, 1)), HealthyPeak: 4 * s.base}
	w.Patterns = patterns(report.Starting, report.Steady)
	w.Pods = []Pod{
		s.pod(longAgo, start, func(time.Duration) float64 { return 4 * s.base }),
		s.pod(start, w.Length, func(at time.Duration) float64 { return s.base * (0.5 + 3.5*ramp(at-start, rise)) }),
	}
	return w
}

// heavierRelease needs up to three times as much as the release before it, and is levelling off.
func heavierRelease(random *rand.Rand) Workload {
	s := newSource(random)
	start, constant, more := s.minutes(30, 300), s.minutes(4, 15), s.between(2, 3)
	w := Workload{Length: start + time.Duration(float64(constant)*s.between(1.5, 3)), HealthyPeak: s.base}
	w.Patterns = patterns(report.Starting, report.Burst, report.UnknownPattern)
	w.Pods = []Pod{
		s.pod(longAgo, start, func(time.Duration) float64 { return s.base }),
		s.pod(start, w.Length, func(at time.Duration) float64 {
			return s.base * more * (1 - 0.9*math.Exp(-float64(at-start)/float64(constant)))
		}),
	}
	return w
}
