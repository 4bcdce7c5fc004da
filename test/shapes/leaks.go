package shapes

import (
	"math/rand/v2"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// leak is the start and the length of a leak, and the MiB that it adds in that time.
type leak struct {
	start, length time.Duration
	mib           float64
}

// drawLeak returns a leak that has either lasted an hour and added half, or has lasted minutes and added twice the usual usage.
func (s source) drawLeak() leak {
	if s.IntN(2) == 0 {
		return leak{start: s.minutes(6, 30), length: s.minutes(4, 30), mib: s.base*s.between(2, 8) + 50}
	}
	return leak{start: s.minutes(200, 400), length: s.minutes(60, 360), mib: s.base*s.between(0.5, 3) + 50}
}

func (l leak) at(at time.Duration) float64 { return l.mib * ramp(at-l.start, l.length) }

func (l leak) workload(s source, replicas int) Workload {
	perHour := float64(replicas) * l.mib / l.length.Hours()
	return Workload{Length: l.start + l.length, Patterns: patterns(report.Growing), HealthyPeak: s.base, LeakPerHour: perHour}
}

func linearLeak(random *rand.Rand) Workload {
	s := newSource(random)
	l := s.drawLeak()
	w := l.workload(s, 1)
	w.Pods = []Pod{s.pod(longAgo, w.Length, func(at time.Duration) float64 { return s.base + l.at(at) })}
	return w
}

// stepwiseLeak has taken six to twelve steps, and is seen at any time between two of them.
func stepwiseLeak(random *rand.Rand) Workload {
	s := newSource(random)
	l := s.drawLeak()
	w := l.workload(s, 1)
	interval := time.Duration(float64(l.length) / s.between(6, 12))
	w.Pods = []Pod{s.pod(longAgo, w.Length, func(at time.Duration) float64 { return s.base + l.at(l.start+(at-l.start).Truncate(interval)) })}
	return w
}

func leakOverReplicas(random *rand.Rand) Workload {
	s := newSource(random)
	l, replicas := s.drawLeak(), 2+s.IntN(4)
	w := l.workload(s, replicas)
	for range replicas {
		w.Pods = append(w.Pods, s.pod(longAgo, w.Length, func(at time.Duration) float64 { return s.base + l.at(at) }))
	}
	return w
}

// leakUnderSawtooth raises the floor of a heap that is collected every few minutes.
func leakUnderSawtooth(random *rand.Rand) Workload {
	s := newSource(random)
	l := leak{start: s.minutes(200, 400), length: s.minutes(90, 360), mib: s.base*s.between(1.5, 4) + 50}
	w, period := l.workload(s, 1), s.minutes(2, 6)
	w.HealthyPeak = 2 * s.base
	w.Pods = []Pod{s.pod(longAgo, w.Length, func(at time.Duration) float64 { return s.base*(1+phase(at, period)) + l.at(at) })}
	return w
}

// leakAcrossRestarts is OOMKilled at its limit again and again, and is seen at any time between two kills.
func leakAcrossRestarts(random *rand.Rand) Workload {
	s := newSource(random)
	l := s.drawLeak()
	w := l.workload(s, 1)
	w.Length = l.start + time.Duration(float64(l.length)*s.between(1, 4))
	pod := s.pod(longAgo, w.Length, func(at time.Duration) float64 { return s.base + l.at(l.start+max(at-l.start, 0)%l.length) })
	for at := l.start + l.length; at < w.Length; at += l.length {
		pod.Restarts = append(pod.Restarts, at)
	}
	w.Pods = []Pod{pod}
	return w
}

// leakInNewRelease grows from its start, and only the pod that it replaced shows what is normal.
func leakInNewRelease(random *rand.Rand) Workload {
	s := newSource(random)
	l := s.drawLeak()
	w := l.workload(s, 1)
	w.Pods = []Pod{
		s.pod(longAgo, l.start, func(time.Duration) float64 { return s.base }),
		s.pod(l.start, w.Length, func(at time.Duration) float64 { return s.base*ramp(at-l.start, 20*time.Second) + l.at(at) }),
	}
	return w
}

// leakWithBurst has one burst while it leaks, which is far above anything before it and ends by itself.
func leakWithBurst(random *rand.Rand) Workload {
	s := newSource(random)
	l := leak{start: s.minutes(200, 400), length: s.minutes(240, 480), mib: s.base*s.between(1, 2) + 50}
	w, burst, height := l.workload(s, 1), l.start+time.Duration(float64(l.length)*s.between(0.2, 0.8)), s.base*s.between(4, 6)
	w.HealthyPeak += height
	w.Pods = []Pod{s.pod(longAgo, w.Length, func(at time.Duration) float64 {
		if at > burst && at < burst+10*time.Minute {
			return s.base + l.at(at) + height
		}
		return s.base + l.at(at)
	})}
	return w
}

// leakWithPlateau stays under its limit for over an hour before each OOM kill, and is seen just after the second kill.
func leakWithPlateau(random *rand.Rand) Workload {
	s := newSource(random)
	l := leak{start: s.minutes(200, 400), length: s.minutes(100, 240), mib: s.base*s.between(2, 4) + 50}
	w, life := l.workload(s, 1), l.length+s.minutes(60, 90)
	w.Length = l.start + 2*life + 2*time.Minute
	pod := s.pod(longAgo, w.Length, func(at time.Duration) float64 { return s.base + l.at(l.start+max(at-l.start, 0)%life) })
	pod.Restarts = []time.Duration{l.start + life, l.start + 2*life}
	w.Pods = []Pod{pod}
	return w
}
