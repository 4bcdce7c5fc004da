package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// These keep the plan for a large cluster readable, unless -o wide is given. itemsShown is for warnings and for nodes.
const (
	stepsShown = 25
	itemsShown = 8
)

// A command that is only right for a memory leak has its own label, so that nobody pastes it without reading.
const (
	runLabel  = "Run"
	leakLabel = "If leak"
)

// Plan prints the answer of `plan`. namespace is empty for a plan of all namespaces.
func (p *Printer) Plan(plan *report.Plan, namespace string) error {
	if left := leftOutOfPatches(plan.Items); p.Format.name == PatchFormat && left != nil {
		defer p.Tell("No patch is written for " + units.Names(left) + "; leave out -o patch to see why.")
	}
	if !p.Format.Human() {
		for _, warning := range plan.Warnings {
			p.Tell("Warning: " + warning.Message)
		}
	}
	return p.print(answer{
		document: plan,
		notes:    plan.Notes,
		items:    itemsOf(plan.Items, func(c *report.Change) item { return item{strings.ToLower(c.SubjectKind) + "/" + c.Metadata.Name, c} }),
		fields: []string{
			"subjectKind", "metadata.namespace", "metadata.name", "container", "change", "fromBytes", "toBytes", "basis", "sizedFrom", "command",
		},
		patches: func(out *page) error { return writePatches(out, plan.Items) },
		human:   func(out *page) { out.plan(plan, namespace) },
	})
}

// bySubject groups consecutive changes to the same workload, pod or node pool. Each group is one step of the plan.
func bySubject(changes []report.Change) (steps [][]report.Change) {
	for len(changes) > 0 {
		first := &changes[0]
		end := slices.IndexFunc(changes, func(c report.Change) bool {
			return c.SubjectKind != first.SubjectKind || c.Metadata.Ref() != first.Metadata.Ref() || c.Pool != first.Pool
		})
		if end < 0 {
			end = len(changes)
		}
		steps = append(steps, changes[:end])
		changes = changes[end:]
	}
	return steps
}

func writePatches(out *page, changes []report.Change) error {
	separator := ""
	for _, step := range bySubject(changes) {
		if step[0].Patch == "" {
			continue
		}
		text, err := yaml.JSONToYAML([]byte(step[0].Patch))
		if err != nil {
			return err
		}
		out.WriteString(separator + string(text))
		separator = "---\n"
	}
	return nil
}

// leftOutOfPatches names the targets of the steps that have no patch.
func leftOutOfPatches(changes []report.Change) (names []string) {
	for _, step := range bySubject(changes) {
		if step[0].Patch == "" {
			names = append(names, changeSubject(&step[0]))
		}
	}
	return names
}

func (p *page) plan(plan *report.Plan, namespace string) {
	p.warnings(plan.Warnings)
	if plan.First != nil {
		p.firstStep(plan.First)
		p.blank()
	}
	steps := bySubject(plan.Items)
	hidden := 0
	for i, step := range steps {
		if i >= stepsShown && step[0].Pool == nil && !p.wide {
			hidden++
			continue
		}
		p.step(i+1, step)
		p.blank()
	}
	if hidden > 0 {
		p.say(faint, units.Count(hidden, "more workload")+"; -o wide shows them all, and -o patch writes them.")
		p.blank()
	}
	for _, held := range plan.Held {
		p.say(plain, "No change for "+held.Kind+" "+held.Namespace+"/"+held.Name+". "+held.Reason)
		p.blank()
	}
	if len(plan.Nodes) > 0 {
		p.nodeEffects(plan.Nodes)
	}
	p.say(plain, planSummary(plan, steps, namespace))
}

// warnings writes the plan's warnings. Call it before writing the commands that they are about.
func (p *page) warnings(warnings []report.Note) {
	shown := warnings
	if !p.wide {
		shown = warnings[:min(len(warnings), itemsShown)]
	}
	for _, warning := range shown {
		p.say(yellow, "Warning: "+warning.Message)
	}
	if len(shown) < len(warnings) {
		p.say(faint, units.Count(len(warnings)-len(shown), "more warning")+"; -o wide shows them all.")
	}
	if len(shown) > 0 {
		p.blank()
	}
}

func (p *page) firstStep(step *report.FirstStep) {
	p.say(yellow, "First: "+step.Message)
	p.command(step.Command)
}

func changeSubject(c *report.Change) string {
	if c.Metadata.Namespace == "" {
		return c.SubjectKind + " " + c.Metadata.Name
	}
	return c.SubjectKind + " " + c.Metadata.Name + " in " + c.Metadata.Namespace
}

func (p *page) step(number int, changes []report.Change) {
	first := &changes[0]
	title := strconv.Itoa(number) + ". " + changeSubject(first)
	if first.Pool != nil {
		title += " (" + units.Count(len(first.Pool.Nodes), "node") + ")"
	}
	p.say(bold, title)
	for i := range changes {
		if c := &changes[i]; i == 0 || c.Reason != first.Reason {
			p.field("Why", c.Reason)
		}
	}
	if first.Change != report.ChangeCapacity {
		p.changes(changes, runLabel)
		return
	}
	p.field("Short", strings.Join(first.Cautions, " "))
	if first.IfALeak != nil {
		p.field("Or", "if that is a leak, roll it out with a lower limit. A pod that needs more is then OOM-killed again and again")
		p.changes(first.IfALeak, leakLabel)
	}
}

// changes writes the changes of one step, their side effects and their commands.
func (p *page) changes(changes []report.Change, commandLabel string) {
	first := &changes[0]
	label := "Set"
	for i := range changes {
		p.field(label, describeChange(&changes[i]))
		label = ""
	}
	if first.Pattern == report.Growing && first.Change == report.ChangeLimit {
		p.field("Effect", "at that limit it is OOM-killed instead of its neighbours, so find why it grows")
	}
	if first.QOSClass != "" {
		p.field("QoS", "its class becomes "+first.QOSClass)
	}
	p.cautions(first)
	if first.Pool != nil {
		p.poolChange(first.Pool)
	}
	p.changeCommands(first, commandLabel)
}

func (p *page) cautions(c *report.Change) {
	for _, caution := range c.Cautions {
		p.field("Mind", caution)
	}
	p.field("Open", strings.Join(c.Unproved, " "))
}

// changeCommands leaves out the in-place resize if it was already printed as the first step.
func (p *page) changeCommands(c *report.Change, label string) {
	if c.InPlace != nil && !p.printedCommands[c.InPlace.Command] {
		p.field("Now", "resize "+c.InPlace.Pod+" in place, which buys time and is lost when that pod is replaced:")
		p.command(c.InPlace.Command)
	}
	if c.Command != "" {
		p.labelledCommand(label, c.Command)
	}
}

func describeChange(c *report.Change) string {
	what := string(c.Change)
	switch {
	case c.Pool != nil:
	case c.Change == report.ChangeSizeLimit:
		what += " of emptyDir " + c.Volume
	case c.Change == report.ChangeStorageLimit:
		what = "ephemeral-storage limit of container " + c.Container
	case c.Container == "":
		what = "the pod's own " + what
	default:
		what += " of container " + c.Container
	}
	from := "none"
	if c.FromBytes != nil {
		from = units.Bytes(*c.FromBytes)
	}
	text := what + ": " + from + " -> " + units.Exact(*c.ToBytes)
	isGrowing := c.Pattern == report.Growing
	switch {
	case c.Change == report.ChangeLimit && !isGrowing && c.ReasonID != "limit-too-low":
		return text + ", as a request cannot be above it"
	case c.Change == report.ChangeLimit && c.HealthyPeakBytes != nil:
		return text + " (its healthy peak is " + size(c.HealthyPeakBytes) + ")"
	case c.UsageBytes == nil, isGrowing:
		return text
	case c.SizedFrom == report.PeakUsage:
		return text + " (its peak is " + size(c.UsageBytes) + ")"
	}
	return text + " (" + size(c.UsageBytes) + " used, in one sample)"
}

func (p *page) poolChange(pool *report.PoolChange) {
	cost := "allocatable stays " + units.Bytes(pool.AllocatableBytes)
	if lost := pool.AllocatableBytes - pool.AllocatableAfterBytes; lost != 0 {
		cost = fmt.Sprintf("%s of allocatable on each node, which leaves %s (%s)",
			units.Bytes(lost), units.Bytes(pool.AllocatableAfterBytes), units.Exact(pool.AllocatableAfterBytes))
	}
	switch {
	case pool.PodsFit == nil:
		cost += "; whether today's pods fit is unknown"
	case *pool.PodsFit:
		cost += "; today's pods still fit"
	default:
		cost += "; today's pods would not fit"
	}
	p.field("Cost", cost)
	if pool.KubeletConfig != "" {
		p.field("Where", pool.Where)
	}
	for line := range strings.Lines(pool.KubeletConfig) {
		p.command(strings.TrimSuffix(line, "\n"))
	}
}

// nodeEffects shows each node before and after the plan.
func (p *page) nodeEffects(nodes []report.NodeOutlook) {
	shown := nodes
	if !p.wide {
		shown = nodes[:min(len(nodes), itemsShown)]
	}
	table(p, []column[report.NodeOutlook]{
		col("NODE", func(n *report.NodeOutlook) string { return n.Name }),
		col("EXPOSED", func(n *report.NodeOutlook) string { return fmt.Sprintf("%d -> %d", n.Exposed, n.ExposedAfter) }),
		col("HEADROOM", func(n *report.NodeOutlook) string {
			return size(n.HeadroomBytes) + " -> " + approx(size(n.HeadroomAfterBytes), report.Estimated)
		}),
		col("REQUESTS", func(n *report.NodeOutlook) string {
			return units.Bytes(n.RequestsBytes) + " -> ~" + units.Bytes(n.RequestsAfterBytes)
		}).optional(1),
	}, shown)
	if len(shown) < len(nodes) {
		p.say(faint, fmt.Sprintf("%d more; -o wide shows them all.", len(nodes)-len(shown)))
	}
	p.blank()
}

func planSummary(plan *report.Plan, steps [][]report.Change, namespace string) string {
	checked := units.Count(plan.Checked, "workload") + " checked"
	if namespace != "" {
		checked += " in " + namespace
	}
	if slices.ContainsFunc(plan.Notes, func(n report.Note) bool { return !n.Remark }) {
		checked += ", not all in full"
	}
	var simulated, partlySimulated, leaks, noCapacity, pools, growing int
	for _, step := range steps {
		switch first := &step[0]; {
		case first.Pool != nil:
			pools++
		case first.IfALeak != nil:
			leaks++
		case first.Change == report.ChangeCapacity:
			noCapacity++
		case first.Unproved != nil:
			partlySimulated++
		default:
			simulated++
		}
		if step[0].Pattern == report.Growing && step[0].Change == report.ChangeLimit {
			growing++
		}
	}
	var parts []string
	add := func(count int, text string) {
		if count > 0 {
			parts = append(parts, text)
		}
	}
	add(simulated, strconv.Itoa(simulated)+" to change, with no pod left Pending or preempted")
	add(partlySimulated, strconv.Itoa(partlySimulated)+" to change, proved in part")
	add(leaks, strconv.Itoa(leaks)+" to change only if it leaks")
	add(noCapacity, strconv.Itoa(noCapacity)+" with no room for a change")
	add(len(plan.Held), strconv.Itoa(len(plan.Held))+" to investigate")
	add(plan.Unsized, strconv.Itoa(plan.Unsized)+" with no usage figures to size on")
	add(pools, units.Count(pools, "pool")+" to change")
	text := checked + ": " + cmp.Or(strings.Join(parts, "; "), "nothing to change") + "."
	if growing > 0 && len(plan.Nodes) > 0 {
		text += " The headroom after is with each growing workload at its limit."
	}
	return text
}
