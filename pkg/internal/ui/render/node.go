package render

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Node prints the answer of `nodes NAME`.
func (p *Printer) Node(node *report.Node) error {
	return p.print(answer{
		document:     node,
		notes:        node.Notes,
		at:           node.ObservedAt,
		isDetailView: true,
		items:        []item{nodeItem(node)},
		fields:       nodeFields(),
		lastFields:   []string{"stale"},
		metrics:      func(out *page) { writeMetrics(out, []report.Node{*node}, node.Context) },
		human:        func(out *page) { out.node(node) },
	})
}

func (p *page) node(node *report.Node) {
	if node.KubeletError != "" && node.State != report.Unknown {
		p.say(magenta, kubeletHeadline(node)+" By "+node.Source+"'s last sample:")
	}
	p.say(nodeTint(node), nodeHeadline(node, node.Metadata.Name))
	if node.NotApplicable != "" {
		return
	}
	if node.Gone {
		p.nodeHistory(node)
		return
	}
	p.nodeFacts(node)
	p.nodeStatus(node)
	p.nodeHistory(node)
	if isMemory(node.Resource) {
		p.allocatableSum(&node.Memory)
		p.usage(node)
	}
	if len(node.Signals) > 0 {
		p.blank()
		table(p, signalColumns(node), node.Signals)
	}
	p.evictionOrder(node, report.Ref{})
}

// nodeHeadline says what state the node is in. name is the subject of the sentence.
func nodeHeadline(n *report.Node, name string) string {
	switch {
	case n.NotApplicable != "":
		return name + " has no headroom to show. " + n.Reason
	case n.Gone:
		return name + " no longer exists."
	case n.State == report.Unknown:
		return name + " is unknown. " + n.Reason
	}
	g := n.Focus()
	lead := name + " is " + string(n.State)
	switch {
	case g.UnderPressure && !g.Short():
		lead += ", as its kubelet reports pressure"
	case g.State != n.State:
		lead = name + " is " + string(n.State) + ", though not on " + g.Name
	case !isMemory(g.Name):
		lead += " on " + g.Name
	}
	switch {
	case g.NoThreshold && isMemory(g.Name):
		lead += ", and"
		if n.State == report.NoEviction {
			lead = name
		}
		return lead + " has no memory threshold: the kubelet will not evict, " +
			"and the kernel's OOM killer is an estimated " + oomDistance(n) + " away."
	case g.NoThreshold:
		return name + " has no threshold on " + g.Name + ", so the kubelet will not evict; " + amount(g.Name, g.Left) + " is left."
	case *g.Headroom < 0:
		return lead + ": it is " + estimated(units.Amount(g.Name, -*g.Headroom), n.Basis) + " past a threshold."
	}
	distance := joinRange(g.Name, g.HeadroomLow, " to ", g.Headroom)
	return lead + ": its pods can grow by " + estimated(distance, n.Basis) + " before the kubelet evicts."
}

func estimated(value string, basis report.Basis) string {
	if basis == report.Estimated {
		return "an estimated " + value
	}
	return value
}

// likely puts "likely" before a statement that is based on an estimate.
func likely(statement string, basis report.Basis) string {
	if basis == report.Estimated {
		return "likely " + statement
	}
	return statement
}

// byEstimate returns the opening words for a sentence that is based on an estimate.
func byEstimate(basis report.Basis) string {
	if basis == report.Estimated {
		return "by estimate, "
	}
	return ""
}

func (p *page) nodeFacts(n *report.Node) {
	p.field("Trend", describeTrend(n))
	for _, g := range otherShortages(n) {
		p.field("Alert", fmt.Sprintf("%s on %s, with %s of headroom; --resource %[2]s shows that queue",
			g.State, g.Name, approx(amount(g.Name, g.Room()), n.ThresholdBasis)))
	}
	switch {
	case n.FirstToGoExposure == report.Shielded:
		p.field("First", likely(n.FirstToGo.String(), n.UsageBasis)+", but it is shielded: whoever grows past its request goes ahead")
	case n.FirstToGo != nil:
		p.field("First", likely(n.FirstToGo.String(), n.UsageBasis))
	case n.OOMVictim != nil:
		p.field("First", "likely "+n.OOMVictim.String()+"; 'pods --order oom' shows the kernel's order")
	}
	p.field("Limit", describeLimit(n))
	if n.OOMComesFirst != "" {
		p.field("OOM", "the kernel runs out first, in an estimated "+size(n.OOMHeadroomBytes)+": "+whyOOMComesFirst(n.OOMComesFirst))
	}
	if growth := n.Growth; growth != nil {
		text := byEstimate(n.Basis) + "if the pods grow by " + exactly(n.Resource, growth.By) + ", " + describeGrowth(n)
		if len(growth.Evicted) > 0 && freedIsLowerBound(n.Resource) {
			text += worstCaseRemark
		}
		p.field("Grow", text)
	}
}

func (p *page) nodeStatus(n *report.Node) {
	if n.Ready != nil && !*n.Ready {
		p.field("Status", "NotReady")
	}
	if n.Cordoned {
		p.field("Status", "cordoned: no new pods are scheduled here")
	}
	for _, pressure := range n.Pressure {
		lingers := "5m by default"
		if pressure.LingersSeconds > 0 {
			lingers = seconds(pressure.LingersSeconds)
		}
		condition := pressure.Condition
		if !pressure.Since.IsZero() {
			condition += " for " + units.Age(n.ObservedAt.Sub(pressure.Since))
		}
		p.field("Status", fmt.Sprintf("%s: new pods are kept off unless they tolerate it. "+
			"It lingers for %s after the last threshold clears",
			condition, lingers))
	}
	if n.Source != "" {
		sampled := n.Source + ", sampled " + age(n.Sample) + " ago"
		if n.Stale {
			sampled += ", which is stale"
		}
		p.field("Source", sampled)
	}
}

// describeLimit explains the eviction signal that is nearest to its threshold.
func describeLimit(n *report.Node) string {
	signal := n.Limiting()
	if signal == nil {
		return ""
	}
	if n.Focus().HeadroomLow != nil {
		return "a range, because the threshold or some of the pods' usage is unknown"
	}
	var text string
	switch {
	case n.Resource == "pids":
		text = signal.Name + ", which threads use up too"
	case !isMemory(n.Resource):
		text = signal.Name + "; the kubelet first removes what dead containers and unused images it can"
	case strings.HasPrefix(signal.Name, "allocatable"):
		text = signal.Name + ", the memory left in the pods' cgroup"
	case n.Memory.CommitMemory:
		text = signal.Name + ", which on Windows is the commit memory left"
	default:
		text = signal.Name + ", the memory left on the whole node"
	}
	if signal.Kind == report.Soft {
		text += "; a soft threshold, which evicts once crossed for " + seconds(signal.GraceSeconds)
	}
	if acting := n.Acting(); acting != signal {
		text += ". The hard threshold on " + acting.Name + " is crossed too, and evicts at once"
	}
	return text
}

func whyOOMComesFirst(cause report.OOMCause) string {
	switch cause {
	case report.HugepagesCountedFree:
		return "this kubelet counts hugepages as free"
	case report.OnlySoftThreshold:
		return "a soft threshold does not guard the pods' cgroup, and there is no hard one"
	}
	return "this kubelet has no threshold on the pods' cgroup"
}

func describeGrowth(n *report.Node) string {
	growth := n.Growth
	text := "nothing is evicted"
	if len(growth.Evicted) > 0 {
		text = "the kubelet evicts " + strings.Join(refNames(growth.Evicted), ", ")
	}
	switch {
	case growth.GrowerGoes && len(growth.Evicted) == 0:
		return "the kubelet evicts whoever grew, which is then over its request"
	case growth.GrowerGoes:
		return text + ", and then whoever grew"
	case growth.Exhausted && !isMemory(n.Resource):
		return text + ", and the node runs out of " + n.Resource
	case growth.ReclaimMaySave:
		return text + ", and the node runs out of memory unless page cache or swap makes room"
	case growth.Exhausted:
		return text + ", and the node runs out of memory: the kernel's OOM killer acts"
	case growth.HeadroomAfter != nil && *growth.HeadroomAfter < 0:
		return text + ", and the node stays under pressure"
	case growth.HeadroomAfter != nil:
		return text + ", leaving " + approx(amount(n.Resource, growth.HeadroomAfter), n.Basis)
	}
	return text
}

func signalColumns(n *report.Node) []column[report.Signal] {
	return []column[report.Signal]{
		col("SIGNAL", func(s *report.Signal) string { return s.Name }),
		col("KIND", func(s *report.Signal) string {
			if s.Kind == report.Soft {
				return s.Kind + " " + seconds(s.GraceSeconds)
			}
			return s.Kind
		}),
		col("THRESHOLD", func(s *report.Signal) string {
			if s.Threshold == nil {
				return cmp.Or(s.Setting, unknown)
			}
			text := strconv.FormatInt(*s.Threshold, 10)
			if text != s.Setting {
				text += " (" + s.Setting + ")"
			}
			return approx(text, n.ThresholdBasis)
		}),
		col("AVAILABLE", func(s *report.Signal) string { return approx(amount(s.Resource, s.Available), n.UsageBasis) }).optional(2),
		col("HEADROOM", func(s *report.Signal) string {
			return approx(amountRange(s.Resource, s.HeadroomLow, s.Headroom), n.Basis)
		}).
			tinted(func(s *report.Signal) tint {
				if s == n.Limiting() {
					return nodeTint(n)
				}
				return plain
			}),
		col("ORIGIN", func(s *report.Signal) string {
			if s.Implicit && s.Origin == "configz" {
				return "implied"
			}
			return s.Origin
		}).optional(1),
	}
}
