package scheduling

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// tallies count the bound pods in each topology domain. The real scheduler counts them again in every cycle.
// Here the counts are updated when pods are added or removed, which is much faster.
type tallies struct {
	pods podIndex
	// bySelector has a tally for each selector. A tally is created when a cycle first needs it.
	bySelector    map[string]*tally
	selectorIndex selectorIndex[*tally]
	// byTerm has an entry for each affinity term that some bound pod has had.
	byTerm    map[string]*termTally
	termIndex selectorIndex[*termTally]
	// siblings count the pods of each controller that are not terminating.
	siblings map[controllerKey]siblings
}

func newTallies() tallies {
	return tallies{
		pods:       podIndex{byAnchor: map[anchor][]*PodInfo{}},
		bySelector: map[string]*tally{},
		byTerm:     map[string]*termTally{},
		siblings:   map[controllerKey]siblings{},
	}
}

// domainCounts holds a number for each value of one topology key.
type domainCounts struct {
	topologyKey string
	byDomain    map[string]int64
	total       int64
}

func newDomainCounts(topologyKey string) domainCounts {
	return domainCounts{topologyKey: topologyKey, byDomain: map[string]int64{}}
}

// add adds to the node's domain, if it has one.
func (d *domainCounts) add(node *NodeInfo, n int64) {
	if domain, labelled := node.domain(d.topologyKey); labelled {
		d.byDomain[domain] += n
		d.total += n
	}
}

func (d *domainCounts) at(node *NodeInfo) int64 {
	domain, labelled := node.domain(d.topologyKey)
	if !labelled {
		return 0
	}
	return d.byDomain[domain]
}

// tally counts the bound pods that one selector matches.
type tally struct {
	matches func(*snapshot.Pod) bool
	domains domainCounts
	// notTerminating counts by node and leaves out terminating pods, as topology spread does.
	notTerminating map[*NodeInfo]int64
}

func (t *tally) count(p *PodInfo, sign int64) {
	if !t.matches(p.Pod) {
		return
	}
	t.domains.add(p.node, sign)
	if !p.terminating {
		t.notTerminating[p.node] += sign
	}
}

// tallyOf returns the tally of the pods for which matches is true. key identifies that function, and anchors find its pods in the index.
func (c *Cluster) tallyOf(key, topologyKey string, anchors []anchor, matches func(*snapshot.Pod) bool) *tally {
	key = topologyKey + " " + key
	if t := c.tallies.bySelector[key]; t != nil {
		return t
	}
	t := &tally{matches: matches, domains: newDomainCounts(topologyKey), notTerminating: map[*NodeInfo]int64{}}
	for _, a := range anchors {
		for _, p := range c.tallies.pods.candidates(a) {
			if p.node != nil {
				t.count(p, adding)
			}
		}
	}
	c.tallies.bySelector[key] = t
	c.tallies.selectorIndex.add(anchors, t)
	return t
}

// termTally counts, in each topology domain, the pods that have one affinity term.
type termTally struct {
	term *affinityTerm
	// antiAffinity counts the pods that have the term as required anti-affinity. scores sums the term's weight over the other pods.
	antiAffinity, scores domainCounts
}

func (c *Cluster) termTallyOf(term *affinityTerm) *termTally {
	key := term.topologyKey + " " + term.key
	counted := c.tallies.byTerm[key]
	if counted == nil {
		counted = &termTally{term: term, antiAffinity: newDomainCounts(term.topologyKey), scores: newDomainCounts(term.topologyKey)}
		c.tallies.byTerm[key] = counted
		c.tallies.termIndex.add(term.anchors, counted)
	}
	return counted
}

type controllerKey struct {
	namespace string
	owner     snapshot.Owner
}

type siblings struct{ byHostname, byZone map[string]int64 }

func (c *Cluster) siblingsOf(pod *snapshot.Pod) siblings {
	key := controllerKey{namespace: pod.Namespace, owner: pod.Owner}
	s, found := c.tallies.siblings[key]
	if !found {
		s = siblings{byHostname: map[string]int64{}, byZone: map[string]int64{}}
		c.tallies.siblings[key] = s
	}
	return s
}

// count adds a bound pod to every tally, or subtracts it.
func (c *Cluster) count(p *PodInfo, sign int64) {
	for _, t := range c.tallies.selectorIndex.candidates(p.Pod) {
		t.count(p, sign)
	}
	if isReplicated(p.Pod) && !p.terminating {
		s := c.siblingsOf(p.Pod)
		s.byHostname[p.node.hostname] += sign
		s.byZone[p.node.zone] += sign
	}
	if p.terms == nil {
		return
	}
	for _, term := range p.terms.requiredAntiAffinity {
		c.termTallyOf(term).antiAffinity.add(p.node, sign)
	}
	for _, term := range slices.Concat(p.terms.requiredAffinity, p.terms.preferred) {
		c.termTallyOf(term).scores.add(p.node, sign*term.weight)
	}
}
