package scheduling

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// tallies count pods by where they are. The scheduler counts afresh for each pod that it places;
// kept up to date as pods come and go, the counts cost a cycle nothing.
type tallies struct {
	pods podIndex
	// A tally of the pods that a selector picks is made when a cycle first needs it.
	picked      map[string]*tally
	pickedIndex selectorIndex[*tally]
	// held has an entry for each affinity term that some bound pod has had.
	held      map[string]*heldTerm
	heldIndex selectorIndex[*heldTerm]
	// siblings count the pods of each controller that are not terminating.
	siblings map[controllerKey]siblings
}

func newTallies() tallies {
	return tallies{
		pods:     podIndex{byAnchor: map[anchor][]*PodInfo{}},
		picked:   map[string]*tally{},
		held:     map[string]*heldTerm{},
		siblings: map[controllerKey]siblings{},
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

// tally counts the bound pods that one selector picks.
type tally struct {
	picks   func(*snapshot.Pod) bool
	domains domainCounts
	// living leaves out terminating pods, as spreading does.
	living map[*NodeInfo]int64
}

func (t *tally) count(p *PodInfo, sign int64) {
	if !t.picks(p.Pod) {
		return
	}
	t.domains.add(p.node, sign)
	if !p.terminating {
		t.living[p.node] += sign
	}
}

// tallyOf returns the tally of the pods that picks picks. key names that function, and anchors lead to the pods.
func (c *Cluster) tallyOf(key, topologyKey string, anchors []anchor, picks func(*snapshot.Pod) bool) *tally {
	key = topologyKey + " " + key
	if t := c.tallies.picked[key]; t != nil {
		return t
	}
	t := &tally{picks: picks, domains: newDomainCounts(topologyKey), living: map[*NodeInfo]int64{}}
	for _, a := range anchors {
		for _, p := range c.tallies.pods.candidates(a) {
			if p.node != nil {
				t.count(p, adding)
			}
		}
	}
	c.tallies.picked[key] = t
	c.tallies.pickedIndex.add(anchors, t)
	return t
}

// heldTerm says where the pods are that have one affinity term.
type heldTerm struct {
	term *affinityTerm
	// repels counts those that have it as required anti-affinity. scores sums the weights that the others give it.
	repels, scores domainCounts
}

func (c *Cluster) held(term *affinityTerm) *heldTerm {
	key := term.topologyKey + " " + term.key
	held := c.tallies.held[key]
	if held == nil {
		held = &heldTerm{term: term, repels: newDomainCounts(term.topologyKey), scores: newDomainCounts(term.topologyKey)}
		c.tallies.held[key] = held
		c.tallies.heldIndex.add(term.anchors, held)
	}
	return held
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

// count enters a bound pod in every tally, or takes it out.
func (c *Cluster) count(p *PodInfo, sign int64) {
	for _, t := range c.tallies.pickedIndex.candidates(p.Pod) {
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
		c.held(term).repels.add(p.node, sign)
	}
	for _, term := range slices.Concat(p.terms.requiredAffinity, p.terms.preferred) {
		c.held(term).scores.add(p.node, sign*term.weight)
	}
}
