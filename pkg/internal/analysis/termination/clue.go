package termination

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// clue is what one source says about a death. Whatever it does not say is zero.
type clue struct {
	cause      report.Cause
	confidence report.Confidence
	// evidence names the source, and message is its own words.
	evidence  string
	message   string
	fromEvent bool
	fromStore bool
	// unworded is true of an eviction whose message is not at hand, so that nothing follows from what that leaves out.
	unworded bool
	// forgotten is true of an exit whose container has been removed, and its log with it.
	forgotten bool

	// Who died, and who asked for it.
	podUID    types.UID
	container string
	process   string
	actor     string
	reason    string
	preemptor string
	// owner is given where only an event of the pod's Job tells of the death.
	owner snapshot.Subject

	// When and where.
	when     moment
	node     string
	underWay bool
	atStart  bool
	times    int32
	restarts int32
	rank     int

	// What ran out.
	resource string
	signal   string
	cgroup   report.Cgroup
	emptyDir string

	// How much.
	threshold *int64
	available *int64
	usage     *usage
	request   *int64
	limit     *int64

	// caveat says where the message itself misleads.
	caveat string
}

// usage is what a pod or a process was seen to use.
type usage struct {
	bytes int64
	// partial is true when more was used besides.
	partial bool
	// blamed are the containers that a message says were over their own request.
	blamed []string
	// podLevel is true when it gives the whole pod's usage.
	podLevel bool
	// othersAtMost is the most that the other containers can have used, unless othersUnbounded.
	othersAtMost    int64
	othersUnbounded bool
	// blamedLimit is the total of the blamed containers' limits, if each has one.
	blamedLimit int64
}

// citing records what the clue rests on.
func (c *clue) citing(evidence, message string) *clue {
	c.evidence = evidence
	c.message = strings.TrimSpace(message)
	return c
}

func (c *clue) isOOM() bool {
	return c.cause == report.CauseOOMKilled || c.cause == report.CauseNodeOOM
}

// isByKubelet reports whether the kubelet stopped a running pod, or refused one in the same words.
func (c *clue) isByKubelet() bool {
	switch c.cause {
	case report.CauseMemoryPressure, report.CauseDiskPressure, report.CausePIDPressure, report.CauseStorageLimit,
		report.CauseKubeletEviction, report.CauseRefusedUnderPressure:
		return true
	}
	return false
}

// inBytes reports whether the resource that ran short is counted in bytes.
func (c *clue) inBytes() bool {
	switch c.resource {
	case "memory", "ephemeral-storage", "nodefs", "imagefs":
		return true
	}
	return strings.HasPrefix(c.resource, "hugepages-")
}

// narrows reports whether this clue names the cause that a vaguer one leaves open.
func (c *clue) narrows(vague *clue) bool {
	switch vague.cause {
	case report.CauseUnknown:
		return c.cause != report.CauseUnknown
	case report.CauseKubeletEviction:
		return c.isByKubelet() && c.cause != vague.cause
	}
	return false
}

// sharesCause reports whether two clues could be of one cause.
func (c *clue) sharesCause(other *clue) bool {
	return c.cause == other.cause || c.narrows(other) || other.narrows(c)
}

// agreesWith reports whether two clues could be of one death: no figure of one differs from the other's.
func (c *clue) agreesWith(other *clue) bool {
	sameUsage := c.usage == nil || other.usage == nil || c.usage.bytes == other.usage.bytes
	return c.sharesCause(other) && sameUsage &&
		sameAmount(c.available, other.available) && sameAmount(c.limit, other.limit) &&
		sameName(c.resource, other.resource) && sameName(c.container, other.container) && sameNode(c.node, other.node) &&
		sameName(c.preemptor, other.preemptor) && sameName(c.actor, other.actor)
}

func sameAmount(a, b *int64) bool { return a == nil || b == nil || *a == *b }

func sameName(a, b string) bool { return a == "" || b == "" || a == b }

// sameNode allows for a log that gives only the first part of a host's name.
func sameNode(a, b string) bool {
	return sameName(a, b) || strings.HasPrefix(a, b+".") || strings.HasPrefix(b, a+".")
}

// learn fills in what another clue of the same death knows and this one does not.
func (c *clue) learn(other *clue) {
	c.fromStore = c.fromStore && other.fromStore
	if other.narrows(c) {
		c.cause = other.cause
		c.confidence = other.confidence
		c.citing(other.evidence, other.message)
	}
	if c.actor == "" && other.actor != "" {
		c.actor = other.actor
		c.citing(other.evidence, other.message)
	}
	if other.confidence == report.Certain && other.cause == c.cause {
		c.confidence = report.Certain
	}
	// The figures of one round of evictions belong together.
	if c.usage == nil && sameAmount(c.available, other.available) {
		c.usage = other.usage
		c.request = cmp.Or(c.request, other.request)
	}
	c.unworded = c.unworded && other.unworded
	c.threshold = cmp.Or(c.threshold, other.threshold)
	c.available = cmp.Or(c.available, other.available)
	c.limit = cmp.Or(c.limit, other.limit)
	c.container = cmp.Or(c.container, other.container)
	c.reason = cmp.Or(c.reason, other.reason)
	c.preemptor = cmp.Or(c.preemptor, other.preemptor)
	c.when.time = cmp.Or(c.when.time, other.when.time)
	c.when.stamp = cmp.Or(c.when.stamp, other.when.stamp)
	c.when.age = cmp.Or(c.when.age, other.when.age)
	c.node = cmp.Or(c.node, other.node)
	c.rank = cmp.Or(c.rank, other.rank)
	c.resource = cmp.Or(c.resource, other.resource)
	c.signal = cmp.Or(c.signal, other.signal)
	c.emptyDir = cmp.Or(c.emptyDir, other.emptyDir)
	c.message = cmp.Or(c.message, other.message)
}

// mostDistinct bounds the deaths that are told apart by their figures alone, as each is held against all the others.
const mostDistinct = 1000

// distinct merges the clues that agree, and so returns one for each death.
func distinct(clues []*clue) []*clue {
	var deaths []*clue
	for _, next := range clues {
		if !absorb(deaths[max(len(deaths)-mostDistinct, 0):], next) {
			deaths = append(deaths, next)
		}
	}
	return deaths
}

// absorb gives a clue to the first death that it agrees with, and reports whether there was one.
func absorb(deaths []*clue, next *clue) bool {
	for _, death := range deaths {
		if death.agreesWith(next) {
			death.learn(next)
			return true
		}
	}
	return false
}
