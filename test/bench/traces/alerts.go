package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"time"
)

const (
	// alarmGap is the silence after which a firing counts as a new alarm.
	alarmGap = 30 * time.Minute
	// usefulLead is how long before the eviction a slow leak must be warned of.
	usefulLead = 20 * time.Minute
)

// firing says for each tick of an episode whether an eviction alert fires.
type firing []bool

// detector returns a firing for each episode.
type detector struct {
	name string
	run  func([]episode) ([]firing, error)
}

// scoreAlerts scores alerts/rules.yaml, or the file in HEADROOM_RULES, beside a fixed threshold.
func scoreAlerts(set *traceSet, random *rand.Rand) ([]score, error) {
	folder := os.Getenv("HEADROOM_STORES")
	if folder == "" {
		return []score{{"not run: set HEADROOM_STORES to the folder that 'test/lab/lab stores' prints", "-"}}, nil
	}
	rules, err := readRules(cmp.Or(os.Getenv("HEADROOM_RULES"), "alerts/rules.yaml"))
	if err != nil {
		return nil, fmt.Errorf("%w (run this from the root of the repository)", err)
	}
	engine, err := startEngine(folder)
	if err != nil {
		return nil, err
	}
	defer engine.stop()
	detectors := []detector{
		{"rules", func(all []episode) ([]firing, error) { return engine.replay(rules, all) }},
		{"under 10%", underATenth},
	}

	var scores []score
	for _, trial := range []struct {
		name     string
		episodes []episode
		measure  func([]episode, []firing) []score
	}{
		{"no eviction", set.quietNodes(random), falseAlarms},
		{"6h leak", set.leakingNodes(random, 6*time.Hour, tick), slowWarnings},
		{"6h leak in steps", set.leakingNodes(random, 6*time.Hour, time.Hour), slowWarnings},
		{"10m leak", set.leakingNodes(random, 10*time.Minute, tick), warnings},
		{"eviction with no leak", set.overcommittedNodes(random), warnings},
	} {
		for _, each := range detectors {
			fired, err := each.run(trial.episodes)
			if err != nil {
				return nil, err
			}
			for _, one := range trial.measure(trial.episodes, fired) {
				scores = append(scores, score{trial.name + ", " + each.name + ": " + one.measure, one.value})
			}
		}
	}
	return scores, nil
}

// underATenth is the baseline. It fires while the headroom is under 10% of the allocatable memory.
func underATenth(all []episode) (fired []firing, _ error) {
	for _, node := range all {
		one := make(firing, len(node.headroom))
		for i, mib := range node.headroom {
			one[i] = mib < node.allocatable/10
		}
		fired = append(fired, one)
	}
	return fired, nil
}

// alarms returns the tick at which each alarm starts.
func (f firing) alarms() (starts []int) {
	last := -1
	for i, fires := range f {
		if !fires {
			continue
		}
		if last < 0 || i-last >= ticks(alarmGap) {
			starts = append(starts, i)
		}
		last = i
	}
	return starts
}

// warning returns the ticks from the start of the warning to the eviction, or nothing if no alert fires just before the eviction.
// A warning starts no earlier than the episode's scored part, so a false alarm before a leak adds no lead.
func (f firing) warning(node episode) firing {
	scored := f[node.scoredFrom:]
	if !scored[len(scored)-1] {
		return nil
	}
	return scored[slices.Max(scored.alarms()):]
}

func falseAlarms(all []episode, fired []firing) []score {
	var early, late, earlyTicks, lateTicks, firingTicks int
	for i, node := range all {
		earlyTicks += node.scoredFrom
		lateTicks += len(node.headroom) - node.scoredFrom
		for _, start := range fired[i].alarms() {
			if start < node.scoredFrom {
				early++
			} else {
				late++
			}
		}
		for _, fires := range fired[i][node.scoredFrom:] {
			if fires {
				firingTicks++
			}
		}
	}
	weekly := func(alarms, during int) string {
		weeks := float64(during) / float64(ticks(7*day))
		return fmt.Sprintf("%.2f (%d in %.0f)", float64(alarms)/weeks, alarms, weeks)
	}
	return []score{
		{"alarms a node-week", weekly(late, lateTicks)},
		{"the same on a new node", weekly(early, earlyTicks)},
		{"time spent firing", fmt.Sprintf("%.1f%%", 100*float64(firingTicks)/float64(lateTicks))},
	}
}

func warnings(all []episode, fired []firing) []score {
	var leads []float64
	for i, node := range all {
		if warning := fired[i].warning(node); warning != nil {
			leads = append(leads, float64(len(warning)))
		}
	}
	return []score{{"warned", share(len(leads), len(all))}, medianLead(leads)}
}

func slowWarnings(all []episode, fired []firing) []score {
	var leads []float64
	var unbroken int
	for i, node := range all {
		if warning := fired[i].warning(node); len(warning) >= ticks(usefulLead) {
			leads = append(leads, float64(len(warning)))
			// This also sees a break that is long enough to start a new alarm.
			scored := fired[i][node.scoredFrom:]
			if !slices.Contains(scored[slices.Index(scored, true):], false) {
				unbroken++
			}
		}
	}
	return []score{
		{"warned 20m ahead", share(len(leads), len(all))},
		{"of those, never resolved", share(unbroken, len(leads))},
		medianLead(leads),
	}
}

func medianLead(leads []float64) score {
	if len(leads) == 0 {
		return score{"median lead", "none"}
	}
	return score{"median lead", (time.Duration(percentile(leads, 50)) * tick).String()}
}
