package playback

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/test/scenario"
)

// fact names one value that both the recording and the plugin give. Its subject is a workload, or is empty for the whole scenario.
type fact struct{ subject, name string }

// facts is one side of the comparison. Counts are per workload, because the choice between two equal pods is random.
type facts map[fact]string

func (f facts) set(subject, name string, value any) { f[fact{subject, name}] = fmt.Sprint(value) }

func (f facts) setPodCounts(subject string, before, least, ready, pending int) {
	f.set(subject, "readyBefore", before)
	f.set(subject, "leastReady", least)
	f.set(subject, "ready", ready)
	f.set(subject, "pending", pending)
}

// replicated is true of the kinds that are meant to stay up, whichever node they are on.
func replicated(kind string) bool {
	return slices.Contains([]string{"Deployment", "ReplicaSet", "StatefulSet"}, kind)
}

// observed returns the facts that the plugin must report. For an outage, they also cover any other workload that the plugin lists.
func observed(act scenario.Act, result *Result, a *answer) facts {
	f := facts{}
	listed := map[string]bool{}
	for _, w := range a.Workloads {
		listed[w.Name] = true
	}
	for _, w := range result.Workloads {
		moved := w.LeastReady < w.ReadyBefore && (replicated(w.Kind) || w.Kind == "Job")
		if w.Outcome != "" || act != scenario.Apply && (moved || listed[w.Name]) {
			f.set(w.Name, "kind", w.Kind)
			f.setPodCounts(w.Name, w.ReadyBefore, w.LeastReady, w.Ready, w.Pending)
		}
		if w.Outcome != "" {
			f.set(w.Name, "outcome", w.Outcome)
			f.set(w.Name, "new pods left Pending", w.NewPending)
		}
		if w.Outcome != "" && !w.Refused {
			f.set(w.Name, "replicas", w.Replicas)
		}
		if act != scenario.Apply && replicated(w.Kind) && w.ReadyBefore > 0 && w.LeastReady == 0 {
			f.set(w.Name, "downtime", true)
		}
		if w.Victims > 0 {
			f.set(w.Name, "victims", w.Victims)
		}
		if len(w.VictimFates) > 0 {
			f.set(w.Name, "victims' fates", counts(w.VictimFates))
		}
		if len(w.Fates) > 0 {
			f.set(w.Name, "fates", counts(w.Fates))
		}
	}
	switch act {
	case scenario.AskAboutPod:
		f.set("", "verdict", "Pending")
		f.set("", "schedulerMessage", firstSentence(result.SchedulerMessage))
	case scenario.Drain:
		f.set("", "drainBlocked", result.DrainBlocked)
		f.set("", "drainFlags", result.DrainFlags)
	case scenario.SerialDrain:
		f.setSteps(result.Steps, result.StuckAt(), result)
	}
	return f
}

// predicted returns what the plugin says. The recording supplies only the names, and says which facts are compared.
func predicted(act scenario.Act, r *Recording, a *answer) facts {
	f := facts{}
	for _, w := range a.Workloads {
		f.set(w.Name, "kind", w.Kind)
		f.setPodCounts(w.Name, w.ReadyBefore, w.LeastReady, w.Ready, w.Pending)
		if act != scenario.Apply {
			continue
		}
		f.set(w.Name, "outcome", w.Outcome)
		f.set(w.Name, "new pods left Pending", r.leftPending(w.Name, a))
		if !r.Result.workload(w.Name).Refused {
			f.set(w.Name, "replicas", w.Replicas)
		}
	}
	for _, down := range a.Downtime {
		if replicated(r.Result.workload(down.Workload.Name).Kind) {
			f.set(down.Workload.Name, "downtime", true)
		}
	}
	f.setVictims(r, a)
	switch act {
	case scenario.AskAboutPod:
		for _, item := range a.Items {
			f.set("", "verdict", item.Verdict)
			f.set("", "schedulerMessage", firstSentence(item.SchedulerMessage))
		}
	case scenario.Drain:
		f.setFates(r, a)
		f.set("", "drainBlocked", a.DrainBlocked)
		f.set("", "drainFlags", drainFlags(a))
	case scenario.SerialDrain:
		f.setSteps(a.Steps, a.StuckAt, &r.Result)
	case scenario.PowerCut, scenario.DeleteNode:
		f.setFates(r, a)
	}
	return f
}

func (r *Recording) workloadOf(pod string, given named) string {
	return cmp.Or(r.Owners[pod], given.Name, pod)
}

func (r *Recording) leftPending(workload string, a *answer) int {
	count := 0
	for _, item := range a.Items {
		if r.workloadOf(item.Metadata.Name, item.Workload) == workload && item.Verdict == "Pending" && item.Refused == "" {
			count++
		}
	}
	return count
}

func (f facts) setVictims(r *Recording, a *answer) {
	total := map[string]int{}
	fates := tally{}
	for _, v := range a.victims() {
		workload := r.workloadOf(v.Name, v.Workload)
		total[workload]++
		fates.add(workload, v.Fate)
	}
	for workload, count := range total {
		f.set(workload, "victims", count)
		if len(r.Result.workload(workload).VictimFates) > 0 {
			f.set(workload, "victims' fates", counts(fates[workload]))
		}
	}
}

func (f facts) setFates(r *Recording, a *answer) {
	fates := tally{}
	for _, item := range a.Items {
		workload := r.workloadOf(item.Metadata.Name, item.Workload)
		fate := item.Fate
		if (fate == Replaced || fate == ReplacementPending) && r.Result.workload(workload).Fates[ReplacedOrPending] > 0 {
			fate = ReplacedOrPending
		}
		fates.add(workload, fate)
	}
	for workload, byFate := range fates {
		f.set(workload, "fates", counts(byFate))
	}
}

// setSteps leaves out a spare node, whose name the plugin cannot know.
func (f facts) setSteps(steps []Step, stuckAt string, result *Result) {
	var own []Step
	for _, step := range steps {
		if slices.ContainsFunc(result.Steps, func(recorded Step) bool { return recorded.Node == step.Node }) {
			own = append(own, step)
		}
	}
	f.set("", "steps", own)
	f.set("", "stuckAt", stuckAt)
}

func drainFlags(a *answer) []string {
	var flags []string
	for _, item := range a.Items {
		flags = append(flags, item.DrainFlags...)
	}
	slices.Sort(flags)
	return slices.Compact(flags)
}

// firstSentence leaves out the part of the scheduler's message that is about preemption.
func firstSentence(message string) string {
	sentence, _, _ := strings.Cut(message, ". ")
	return strings.TrimSuffix(sentence, ".")
}

// tally counts fates by workload.
type tally map[string]map[string]int

func (t tally) add(workload, fate string) {
	if t[workload] == nil {
		t[workload] = map[string]int{}
	}
	t[workload][fate]++
}
