package scheduling

import (
	"cmp"
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/component-helpers/node/topology"
)

// Timings are kube-controller-manager's flags, which no API shows.
type Timings struct {
	Grace               time.Duration
	Rate, SecondaryRate float64
	UnhealthyZone       float64
	LargeZone           int
}

// DefaultTimings leaves Grace to GraceFor.
func DefaultTimings() Timings {
	return Timings{Rate: 0.1, SecondaryRate: 0.01, UnhealthyZone: 0.55, LargeZone: 50}
}

// GraceFor returns the default --node-monitor-grace-period of a control plane.
func GraceFor(serverVersion string) time.Duration {
	if v, err := version.ParseGeneric(serverVersion); err == nil && v.Minor() < 32 {
		return 40 * time.Second
	}
	return 50 * time.Second
}

// PodGCDelay is how long pods outlive their Node: a 40s quarantine, looked at every 20s.
const PodGCDelay = 50 * time.Second

// TaintTimes says when each closed node gets its NoExecute taint, counted from the power cut. A node
// is missing if the controller holds back. It mirrors nodelifecycle's ComputeZoneState and handleDisruption.
func (c *Cluster) TaintTimes(t Timings) map[string]time.Duration {
	type zone struct {
		size, down int
		lost       []string
	}
	zones, anyReady := map[string]*zone{}, false
	for i := range c.Nodes {
		node := &c.Nodes[i]
		z := cmp.Or(zones[node.failureZone], &zone{})
		if zones[node.failureZone] = z; node.Closed {
			z.lost = append(z.lost, node.Name)
		}
		if !node.excludedFromDisruption {
			if z.size++; node.Closed || !node.Ready() {
				z.down++
			} else {
				anyReady = true
			}
		}
	}
	times := map[string]time.Duration{}
	for _, z := range zones {
		rate := t.Rate
		if partial := z.down < z.size && z.down > 2 && float64(z.down)/float64(z.size) >= t.UnhealthyZone; partial && z.size > t.LargeZone {
			rate = t.SecondaryRate
		} else if partial || !anyReady {
			rate = 0
		}
		for place, name := range z.lost {
			if rate > 0 {
				times[name] = t.Grace + time.Duration(float64(place)/rate*float64(time.Second))
			}
		}
	}
	return times
}

func (n *Node) readTopology() {
	n.hostname, n.zone, n.failureZone = n.Labels[corev1.LabelHostname], n.Labels[corev1.LabelTopologyZone], topology.GetZoneKey(n.object)
	n.excludedFromDisruption = n.Labels.Has("node.kubernetes.io/exclude-disruption")
}

// Endurance says how long a pod stays on an unreachable node, or false for ever. It mirrors
// tainteviction's getMinTolerationTime: the first toleration that matches counts, not the most generous.
func Endurance(p *Pod) (time.Duration, bool) {
	taint := corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute}
	for i, toleration := range p.Placement.Tolerations {
		if tolerates(p.Placement.Tolerations[i:i+1], &taint) {
			if toleration.TolerationSeconds == nil {
				return 0, false
			}
			return time.Duration(min(max(*toleration.TolerationSeconds, 0), math.MaxInt32)) * time.Second, true
		}
	}
	return 0, true
}

// Terminate deletes a pod on a dead node. It stays there, as no kubelet confirms it: spreading
// ignores it from now on, but anti-affinity does not.
func (c *Cluster) Terminate(p *Pod) {
	ghost := p.Successor()
	ghost.Deleted = time.Unix(1, 0)
	c.Remove(p)
	c.Bind(ghost, p.Node)
}

// AttachedClaim names a single-node volume that stays attached to the pod's node while the pod object exists, or returns "".
func (c *Cluster) AttachedClaim(p *Pod) string {
	for _, claim := range c.claimsOf(p) {
		if (claim.disk == nil || claim.disk.Attached) && !slices.Contains(claim.Modes, corev1.ReadWriteMany) && !slices.Contains(claim.Modes, corev1.ReadOnlyMany) &&
			claim.Name != p.Name+"-"+volumeOf(p, claim.Name) {
			return claim.Name
		}
	}
	return ""
}

// volumeOf returns the name under which a pod mounts a claim. An ephemeral claim is named after both, and a replacement gets its own.
func volumeOf(p *Pod, claim string) string {
	for _, volume := range p.Volumes {
		if volume.Claim == claim {
			return volume.Name
		}
	}
	return ""
}

// BlockingBudget says why the Eviction API would refuse to evict a pod, or returns "" (pod/storage.EvictionREST).
func (c *Cluster) BlockingBudget(p *Pod) string {
	var covering []*budget
	for i := range c.budgets {
		if c.budgets[i].covers(p) {
			covering = append(covering, &c.budgets[i])
		}
	}
	switch {
	case len(covering) == 0 || p.Phase == corev1.PodPending || p.Terminating():
		return ""
	case len(covering) > 1:
		return "two budgets cover it, " + covering[0].Name + " and " + covering[1].Name
	case covering[0].Allowed > 0 || !p.Ready && covering[0].SparesUnready:
		return ""
	}
	return "budget " + covering[0].Name + " allows no more disruptions"
}
