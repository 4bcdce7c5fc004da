package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// defaultMargin is the kubelet's default hard threshold, which pods can cross between two of its checks.
const defaultMargin = 100 * units.Mi

func (c *checker) checkNode(view *nodeview.View) {
	c.checkKubelet(view)
	c.checkPressure(view)
	c.checkHeadroom(view)
	if view.Thresholds.Read() {
		c.checkSoft(view)
		c.joinPool(view)
	} else {
		c.skip(view, "unchecked-config", "soft thresholds and likeness to the pool, which need the kubelet's configuration")
	}

	policy := view.Thresholds.Policy
	onMemory := func(t eviction.Threshold) bool { return eviction.ResourceOf(t.Signal) == eviction.Memory }
	switch {
	case policy == nil:
		c.skip(view, "unchecked-threshold", "the memory threshold and the reservations")
		c.checkHugepages(view, eviction.Gap(view.Node), "at most ")
	case !slices.ContainsFunc(policy.Thresholds, onMemory):
		c.addNode(noThreshold, view.Node.Name,
			evidence{"the kubelet never evicts for memory, so the kernel kills or the node freezes", view.Thresholds.Basis()})
	default:
		c.checkMargin(view)
		c.checkDaemons(view)
		c.checkHugepages(view, policy.PromptMemory(view.Node.Capacity.Memory), "")
	}
}

func (c *checker) checkKubelet(view *nodeview.View) {
	failure := view.KubeletFailure
	switch {
	case failure != nil && failure.Cause.OnTheWay():
		found := c.onNode(kubeletNotReached, view.Node.Name, fact(failure.Account))
		found.remedy = message.Message{Text: failure.Remedy}
		c.add(found)
	case failure != nil:
		found := c.onNode(kubeletSilent, view.Node.Name, fact("the node still reports, but "+failure.Account))
		found.remedy = message.Message{Text: failure.Remedy}
		c.add(found)
	case view.Node.Unreachable():
		c.addNode(kubeletSilent, view.Node.Name, fact(view.Reason))
	}
}

func (c *checker) checkPressure(view *nodeview.View) {
	for i := range view.Gauges {
		if pressure := view.Gauges[i].Pressure; pressure != nil {
			c.addNode(underPressure, view.Node.Name,
				fact("reports "+pressure.Type+", and no fresh, measured figure shows that it has passed"))
		}
	}
}

func (c *checker) checkHeadroom(view *nodeview.View) {
	for i := range view.Gauges {
		g := &view.Gauges[i]
		if reason := whyMayBeEvicting(g); !reason.IsZero() {
			c.leaveUndecided(undecided{rule: evicting, reason: reason, inconclusive: true}, view.Node.Name)
		}
		switch {
		case g.TightOrEvicting():
			// A user who ignores evicting is still told that the node has low headroom.
			broken := lowHeadroom
			if g.State == report.Evicting && !c.query.ignores(evicting) {
				broken = evicting
			}
			found := c.onNode(broken, view.Node.Name, shortage(g))
			found.remedy = message.Paragraph(found.remedy, message.FindingSeeUsage(c.target.HeadroomCommand("nodes", "NAME")))
			c.add(found)
		case g.Known():
		case g.Resource == eviction.Memory:
			c.skip(view, "unchecked-usage", "headroom, the daemons' usage, and pods' usage against requests and limits")
		default:
			c.skip(view, "unchecked-signals", "some of disk, inodes and PIDs, for want of figures or thresholds")
		}
	}
}

// whyMayBeEvicting returns the evidence that a node is past a threshold when that evidence is not conclusive.
func whyMayBeEvicting(g *nodeview.Gauge) message.Message {
	switch {
	case g.State == report.Evicting:
		return message.Message{}
	case g.Pressure != nil:
		return message.FindingPressureReported(g.Pressure.Type)
	case g.HeadroomLow != nil && *g.HeadroomLow < 0:
		return message.FindingRangePastThreshold(string(g.Resource))
	}
	return message.Message{}
}

// marginOf returns what lies between hard eviction and the OOM killer.
func marginOf(view *nodeview.View) int64 {
	return view.Thresholds.Policy.HardMemory.Of(view.Node.Capacity.Memory)
}

// checkMargin lets the default pass with a note while the node has room, as nearly every cluster has it.
func (c *checker) checkMargin(view *nodeview.View) {
	margin := marginOf(view)
	tight := view.Gauge(eviction.Memory).TightOrEvicting()
	if margin < defaultMargin || margin == defaultMargin && tight {
		basis := view.Thresholds.Basis()
		text := "only " + size(margin, basis) + " lies between hard eviction and the OOM killer, and the kubelet looks every 10s"
		c.addNode(thinMargin, view.Node.Name, evidence{text, basis})
	}
	if !tight && (margin == defaultMargin || view.Thresholds.Policy.Reserved() == 0) {
		c.defaultNodes = append(c.defaultNodes, view.Node.Name)
		c.defaultsInferred = c.defaultsInferred || !view.Thresholds.Read()
	}
}

func (c *checker) addDefaults() {
	if len(c.defaultNodes) == 0 {
		return
	}
	nodes := units.Count(len(c.defaultNodes), "node") + ": " + units.Names(c.defaultNodes)
	seen := fact("nothing reserved or a margin of 100Mi, as by default, on " + nodes)
	if c.defaultsInferred {
		seen = evidence{"by estimate, " + seen.text, report.Estimated}
	}
	c.add(c.newFinding(defaultKubelet, snapshot.Subject{Kind: "Cluster", Name: "cluster"}, seen))
}

func (c *checker) checkDaemons(view *nodeview.View) {
	daemons := view.SystemUsage()
	if daemons == nil {
		return
	}
	outside := *daemons
	reserved := view.Thresholds.Policy.Reserved()
	memory := view.Gauge(eviction.Memory)
	if outside > reserved && (reserved > 0 || memory.TightOrEvicting()) {
		text := size(outside, view.Basis) + " is used outside pods, and " + size(reserved, view.Thresholds.Basis()) + " is reserved"
		c.addNode(daemonsOverReserved, view.Node.Name, evidence{text, view.Basis})
	}
}

func (c *checker) checkHugepages(view *nodeview.View, margin int64, qualifier string) {
	hugepages := view.Node.Capacity.Hugepages()
	if hugepages <= 0 || view.Rules.HugepagesUnavailable {
		return
	}
	basis := view.Thresholds.Basis()
	threshold := qualifier + size(margin, basis)
	text := "the kubelet counts " + units.Bytes(hugepages) + " of hugepages as free, against a threshold of " + threshold
	found := c.onNode(hugepagesCountedFree, view.Node.Name, evidence{text, basis})
	if hugepages < margin {
		found.level = report.LevelNote
	}
	c.add(found)
}

func (c *checker) checkSoft(view *nodeview.View) {
	thresholds := view.Thresholds.Policy.Thresholds
	for _, soft := range thresholds {
		capacity := view.Usage.Signals[soft.Signal].Capacity
		if soft.Signal == eviction.MemoryAvailable {
			capacity = cmp.Or(capacity, view.Node.Capacity.Memory)
		}
		if soft.Hard() || capacity <= 0 {
			continue
		}
		for _, hard := range thresholds {
			if hard.Hard() && hard.Signal == soft.Signal && soft.Value.Of(capacity) <= hard.Value.Of(capacity) {
				text := fmt.Sprintf("%s is soft at %s and hard at %s, so the hard one always fires first",
					soft.Signal, soft.Setting, hard.Setting)
				c.addNode(softBehindHard, view.Node.Name, fact(text))
			}
		}
	}
}
