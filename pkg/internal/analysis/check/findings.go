package check

import (
	"cmp"
	"math"
	"path"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Findings is what Run found. Answer turns it into a report.
type Findings struct {
	snap  *snapshot.Snapshot
	query Query
	// found is sorted, most serious first.
	found        []finding
	undecided    []undecided
	gaps         coverage.Record
	notes        message.List
	nodesChecked int
}

// finding is one rule that a node, a workload or the cluster breaks.
type finding struct {
	rule     *rule
	level    report.Level
	subject  snapshot.Subject
	evidence evidence
	remedy   message.Message
	// behaviour and secondsLeft are set for a leak.
	behaviour   report.Behaviour
	secondsLeft *int64
}

// undecided is a rule that cannot be ruled out on some nodes, for one reason.
type undecided struct {
	rule   *rule
	reason message.Message
	nodes  []string
	// inconclusive is true if no input is missing, but the evidence allows for both answers.
	inconclusive bool
}

// NeedsAdvice returns the workloads of the findings whose remedy can come from advice.
func (f Findings) NeedsAdvice() (workloads []snapshot.Subject) {
	for _, found := range f.found {
		if found.rule.adviceReplacesRemedy {
			workloads = append(workloads, found.subject)
		}
	}
	return workloads
}

// Answer builds the report, and returns the gaps and the CI checks for coverage.Evaluate. The advice may be nil.
// The notes are about the reads that were made for the advice.
func (f Findings) Answer(advice map[snapshot.Subject]*report.Advice, notes ...message.Message) (*report.FindingList, coverage.Record, []coverage.Check) {
	f.notes.Add(notes...)
	list := &report.FindingList{
		TypeMeta:  report.Type("FindingList"),
		Context:   nodeview.ContextOf(f.snap, f.notes.Report()),
		Items:     make([]report.Finding, len(f.found)),
		Checked:   f.nodesChecked,
		Namespace: f.query.Namespace,
	}
	for i, found := range f.found {
		list.Items[i] = found.report(advice[found.subject])
		if list.Items[i].Changes != nil && list.Command == "" {
			list.Command = f.planCommand()
		}
	}
	list.Next = cmp.Or(f.commandForNode(list.Command), list.Command)
	for _, u := range f.undecided {
		list.Undecided = append(list.Undecided, report.Undecided{
			ID: u.rule.id, Level: u.rule.level, Reason: u.reason.Text, ReasonID: u.reason.ID, Nodes: u.nodes,
		})
	}
	return list, f.gaps, f.checks()
}

func (f finding) report(advice *report.Advice) report.Finding {
	item := report.Finding{
		TypeMeta:    report.Type("Finding"),
		Metadata:    report.Metadata{Namespace: f.subject.Namespace, Name: f.subject.Name},
		SubjectKind: f.subject.Kind,
		ID:          f.rule.id,
		Level:       f.level,
		Evidence:    f.evidence.message.Text,
		Basis:       f.evidence.basis,
		Remedy:      f.remedy.Text,
		Urgent:      f.rule.isUrgent,
		Behaviour:   f.behaviour,
		SecondsLeft: f.secondsLeft,
	}
	if advice != nil && f.rule.adviceReplacesRemedy {
		item.Remedy, item.Changes, item.Advised = advice.Remedy, advice.Changes, true
	}
	return item
}

// commandForNode returns the command that shows the first node with an urgent finding. If there is none, and no plan is suggested yet, it
// returns the plan for the first node whose kubelet needs other settings. Otherwise it returns "".
func (f Findings) commandForNode(plan string) string {
	target := message.TargetOf(f.snap)
	if i := slices.IndexFunc(f.found, func(found finding) bool { return found.rule.isUrgent && found.subject.Kind == "Node" }); i >= 0 {
		return target.HeadroomCommand("nodes", message.SafeName(f.found[i].subject.Name))
	}
	if i := slices.IndexFunc(f.found, func(found finding) bool { return found.rule.planHasValues }); i >= 0 && plan == "" {
		return target.HeadroomCommand("plan", "node/"+f.found[i].subject.Name)
	}
	return ""
}

func (f Findings) planCommand() string {
	if f.query.Namespace != "" {
		return message.TargetOf(f.snap).HeadroomCommand("plan", "-n", f.query.Namespace)
	}
	return message.TargetOf(f.snap).HeadroomCommand("plan", "-A")
}

// checks returns one CI check for the whole answer, and one for each rule that --fail-on applies to.
// The first needs the whole cluster, so a partial dump never passes, whatever --ignore says.
func (f Findings) checks() []coverage.Check {
	failOn := cmp.Or(f.query.FailOn, report.LevelError)
	flag := "--fail-on " + string(failOn)
	whole := coverage.Check{Flag: flag, Needs: inputs{coverage.WholeCluster}}
	if len(f.found) > 0 && severity(f.found[0].level) >= severity(failOn) {
		worst := f.found[0]
		whole.Found = message.FindingsAtLevel(string(worst.level), worst.rule.id, path.Join(worst.subject.Namespace, worst.subject.Name))
	}
	checks := []coverage.Check{whole}
	for _, r := range rules {
		if f.query.ignores(r) || severity(r.level) < severity(failOn) {
			continue
		}
		check := coverage.Check{Flag: flag + " (" + r.id + ")", Needs: r.needs}
		if at := slices.IndexFunc(f.undecided, func(u undecided) bool { return u.rule == r && u.inconclusive }); at >= 0 {
			check.Flag, check.Found = flag, message.FindingNotRuledOut(r.id, f.undecided[at].nodes[0], f.undecided[at].reason)
		}
		checks = append(checks, check)
	}
	return checks
}

// addGaps records the gaps of one node, and leaves undecided every rule that needs one of those inputs.
func (f *Findings) addGaps(gaps ...coverage.Gap) {
	// Run records an incomplete cluster once, for the whole answer.
	onNode := coverage.Record(slices.DeleteFunc(slices.Clone(gaps), func(gap coverage.Gap) bool { return gap.Input == coverage.WholeCluster }))
	f.gaps = append(f.gaps, onNode...)
	for _, r := range rules {
		for _, gap := range onNode.Blocking(r.needs...) {
			f.leaveUndecided(undecided{rule: r, reason: gap.Reason}, gap.Node)
		}
	}
}

func (f *Findings) leaveUndecided(entry undecided, node string) {
	if f.query.ignores(entry.rule) {
		return
	}
	at := slices.IndexFunc(f.undecided, func(u undecided) bool { return u.rule == entry.rule && u.reason.Text == entry.reason.Text })
	if at < 0 {
		at = len(f.undecided)
		f.undecided = append(f.undecided, entry)
	}
	f.undecided[at].nodes = slices.Compact(append(f.undecided[at].nodes, node))
}

func severity(level report.Level) int { return slices.Index(report.Levels(), level) }

func compareRules(a, b *rule) int { return cmp.Compare(slices.Index(rules, a), slices.Index(rules, b)) }

// sort puts the most serious first. Findings with the same remedy stay together, so that a screen prints the remedy once.
func (f *Findings) sort() {
	name := func(s snapshot.Subject) string { return report.Ref{Namespace: s.Namespace, Name: s.Name}.String() }
	slices.SortFunc(f.found, func(a, b finding) int {
		return cmp.Or(
			cmp.Compare(severity(b.level), severity(a.level)),
			compareRules(a.rule, b.rule),
			cmp.Compare(a.remedy.Text, b.remedy.Text),
			cmp.Compare(ptr.Deref(a.secondsLeft, math.MaxInt64), ptr.Deref(b.secondsLeft, math.MaxInt64)),
			cmp.Compare(name(a.subject), name(b.subject)),
			cmp.Compare(a.evidence.message.Text, b.evidence.message.Text),
		)
	})
	slices.SortStableFunc(f.undecided, func(a, b undecided) int { return compareRules(a.rule, b.rule) })
}
