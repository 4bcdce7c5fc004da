package scheduling

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// term mirrors framework.AffinityTerm. A preferred term has a weight, negative for anti-affinity.
type term struct {
	key                         string
	namespaces                  []string
	selector, namespaceSelector labels.Selector
	weight                      int64
}

type podTerms struct{ affinity, anti, preferred []term }

func newPodTerms(pod *snapshot.Pod) *podTerms {
	affinity := pod.Placement.Affinity
	if affinity == nil || affinity.PodAffinity == nil && affinity.PodAntiAffinity == nil {
		return nil
	}
	terms := &podTerms{}
	compile := func(from corev1.PodAffinityTerm, weight int64) term {
		t := term{from.TopologyKey, from.Namespaces, selectorOf(from.LabelSelector), selectorOf(from.NamespaceSelector), weight}
		if len(from.Namespaces) == 0 && from.NamespaceSelector == nil {
			t.namespaces = []string{pod.Namespace}
		}
		return t
	}
	add := func(into *[]term, required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm, sign int64) {
		for _, t := range required {
			*into = append(*into, compile(t, 1))
		}
		for _, t := range preferred {
			terms.preferred = append(terms.preferred, compile(t.PodAffinityTerm, sign*int64(t.Weight)))
		}
	}
	if a := affinity.PodAffinity; a != nil {
		add(&terms.affinity, a.RequiredDuringSchedulingIgnoredDuringExecution, a.PreferredDuringSchedulingIgnoredDuringExecution, 1)
	}
	if a := affinity.PodAntiAffinity; a != nil {
		add(&terms.anti, a.RequiredDuringSchedulingIgnoredDuringExecution, a.PreferredDuringSchedulingIgnoredDuringExecution, -1)
	}
	return terms
}

func (c *Cluster) matches(t *term, p *Pod) bool {
	if !t.selector.Matches(p.Labels) {
		return false
	}
	if slices.Contains(t.namespaces, p.Namespace) {
		return true
	}
	namespace, known := c.namespaceLabels[p.Namespace]
	if !known {
		namespace = labels.Set{corev1.LabelMetadataName: p.Namespace}
	}
	return t.namespaceSelector.Matches(namespace)
}

func (c *Cluster) matchesAll(terms []term, p *Pod) bool {
	for i := range terms {
		if !c.matches(&terms[i], p) {
			return false
		}
	}
	return len(terms) > 0
}

// domains counts something for each value of each topology key.
type domains map[string]map[string]int64

func (d *domains) add(node *Node, key string, n int64) {
	value, has := node.Labels[key]
	if !has {
		return
	}
	if *d == nil {
		*d = domains{}
	}
	if (*d)[key] == nil {
		(*d)[key] = map[string]int64{}
	}
	(*d)[key][value] += n
}

// at sums the counts of every domain that the node is in.
func (d domains) at(node *Node) (total int64) {
	for key, counts := range d {
		if value, has := node.Labels[key]; has {
			total += counts[value]
		}
	}
	return total
}

// company is interpodaffinity's PreFilter and PreScore state for one incoming pod.
type company struct {
	// wanted counts the pods that match all of its affinity terms; shunned those that it must avoid or that must avoid it.
	wanted, shunned, preferred domains
	wantedInAll                int64
}

// note records how an existing pod on a node bears on the incoming one.
func (k *company) note(c *Cluster, incoming, existing *Pod, node *Node) {
	each := func(terms []term, about *Pod, into *domains) {
		for i := range terms {
			if c.matches(&terms[i], about) {
				into.add(node, terms[i].key, terms[i].weight)
			}
		}
	}
	if own := incoming.terms; own != nil {
		each(own.anti, existing, &k.shunned)
		each(own.preferred, existing, &k.preferred)
		if c.matchesAll(own.affinity, existing) {
			for _, t := range own.affinity {
				if k.wanted.add(node, t.key, 1); node.Labels.Has(t.key) {
					k.wantedInAll++
				}
			}
		}
	}
	if theirs := existing.terms; theirs != nil {
		each(theirs.anti, incoming, &k.shunned)
		each(theirs.affinity, incoming, &k.preferred)
		each(theirs.preferred, incoming, &k.preferred)
	}
}

func (c *Cluster) companyFor(p *Pod) company {
	var k company
	if p.terms == nil {
		c.each(func(x *podIndex) []*Pod { return x.withTerms }, func(existing *Pod, node *Node) { k.note(c, p, existing, node) })
		return k
	}
	for i := range c.Nodes {
		for _, existing := range c.Nodes[i].Pods {
			k.note(c, p, existing, &c.Nodes[i])
		}
	}
	return k
}
