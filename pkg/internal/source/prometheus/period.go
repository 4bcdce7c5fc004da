package prometheus

import (
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

const (
	// lookback is how old a sample may be and still count, as in Prometheus.
	lookback = 5 * time.Minute
	// finest is the shortest step, which is how often a kubelet samples.
	finest = 10 * time.Second

	// mostPoints is a tenth of the samples that Prometheus lets a query hold.
	mostPoints = 5_000_000
	// mostSteps is under half the steps that it allows.
	mostSteps = 5000
)

// period is a whole number of steps, each of which holds its end and not its start. A moment has no step.
type period struct {
	from, to time.Time
	step     time.Duration
	// piece is the most that one query may cover. Zero is a day.
	piece time.Duration
}

func momentAt(at time.Time) period { return period{from: at, to: at} }

// periodOf cuts the time before an end into about that many steps, or into more where one would be over a day.
func periodOf(length time.Duration, end time.Time, steps int) period {
	steps = max(steps, int((length+units.Day-1)/units.Day))
	return stepping(length, end, wholeSeconds(max(length/time.Duration(steps), finest)))
}

func stepping(length time.Duration, end time.Time, step time.Duration) period {
	steps := max((length+step-1)/step, 1)
	return period{from: end.Add(-steps * step), to: end, step: step}
}

// wholeSeconds rounds up.
func wholeSeconds(length time.Duration) time.Duration {
	return (length + time.Second - 1).Truncate(time.Second)
}

func (p period) length() time.Duration { return p.to.Sub(p.from) }

func (p period) steps() int { return int(p.length() / p.step) }

// place returns the step that a time is in, and whether it is in any.
func (p period) place(at time.Time) (int, bool) {
	return int((at.Sub(p.from) - 1) / p.step), at.After(p.from) && !at.After(p.to)
}

func (p period) endOf(place int) time.Time { return p.from.Add(time.Duration(place+1) * p.step) }

// oneStep returns the step that ends at a time, cut finer.
func (p period) oneStep(end time.Time, steps int) period {
	return stepping(p.step, end, wholeSeconds(max(p.step/time.Duration(steps), finest/2)))
}

func (p period) interval() snapshot.Interval { return snapshot.Interval{From: p.from, To: p.to} }

// holding returns the period in pieces that keep a query within mostPoints, if it holds a point of each series that often.
func (p period) holding(series int, every time.Duration) period {
	p.piece = min(every*mostPoints/time.Duration(max(series, 1)), units.Day)
	return p
}

// pieces are each at least one step.
func (p period) pieces() []period {
	longest := p.piece
	if longest == 0 {
		longest = units.Day
	}
	longest = min(max(longest/p.step, 1), mostSteps) * p.step
	var pieces []period
	for from := p.from; from.Before(p.to); from = from.Add(longest) {
		pieces = append(pieces, period{from: from, to: from.Add(min(longest, p.to.Sub(from))), step: p.step})
	}
	return pieces
}

// stretches returns when a series was there. It bridges the gaps between scrapes.
func stretches(points []point, step time.Duration) []snapshot.Interval {
	var all []snapshot.Interval
	for _, each := range points {
		last := len(all) - 1
		if last >= 0 && each.time().Sub(all[last].To) <= lookback+step {
			all[last].To = each.time()
		} else {
			all = append(all, snapshot.Interval{From: each.time(), To: each.time()})
		}
	}
	return all
}
