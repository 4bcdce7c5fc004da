package whatif

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
)

// FailOn is a level of --fail-on. Each level includes the levels before it.
type FailOn string

// The levels. Only fit has OnPreempts, and only outage has OnDowntime.
const (
	OnPending  FailOn = "pending"
	OnPreempts FailOn = "preempts"
	OnDowntime FailOn = "downtime"
	OnRisk     FailOn = "risk"
)

// needs returns the inputs without which a level cannot pass.
func (level FailOn) needs() []coverage.Input {
	if level == OnRisk {
		return []coverage.Input{coverage.Simulation, coverage.SimulatedUsage}
	}
	return []coverage.Input{coverage.Simulation}
}

// findings holds the first problem that was found for each level.
type findings map[FailOn]message.Message

// add keeps a problem unless the level already has one. It ignores an empty message.
func (f findings) add(level FailOn, problem message.Message) {
	if f[level].IsZero() && !problem.IsZero() {
		f[level] = problem
	}
}

// checks returns one check for each level up to the requested one, or none if no level was requested.
func (f findings) checks(requested FailOn) (checks []coverage.Check) {
	levels := []FailOn{OnPending, OnPreempts, OnDowntime, OnRisk}
	for _, level := range levels[:slices.Index(levels, requested)+1] {
		checks = append(checks, coverage.Check{Flag: "--fail-on " + string(requested), Needs: level.needs(), Found: f[level]})
	}
	return checks
}
