package scheduling

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// selectorOf parses a label selector. An invalid selector matches nothing.
func selectorOf(from *metav1.LabelSelector) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(from)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}

// selectorKey returns a map key for a selector. String is not enough, because it returns "" for both Everything and Nothing.
func selectorKey(selector labels.Selector) string {
	if labels.MatchesNothing(selector) {
		return "!"
	}
	return selector.String()
}

// anchor is an index key: a namespace and a label that a selector requires. Without a label key, it stands for pods with any labels.
type anchor struct {
	// namespace is empty for a selector that covers several namespaces.
	namespace, key, value string
}

// anchorsOf returns the index keys for a selector. Every pod that the selector matches has exactly one of them.
func anchorsOf(namespace string, selector labels.Selector) []anchor {
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		switch requirement.Operator() {
		case selection.Equals, selection.DoubleEquals, selection.In:
			var anchors []anchor
			for _, value := range requirement.Values().List() {
				anchors = append(anchors, anchor{namespace: namespace, key: requirement.Key(), value: value})
			}
			return anchors
		}
	}
	return []anchor{{namespace: namespace}}
}

// selectorIndex finds the selectors that may match a pod, without trying them all. Its zero value is ready to use.
type selectorIndex[Entry any] struct {
	byAnchor map[anchor][]Entry
	// keys are the label keys of the anchors. There are few.
	keys []string
}

func (x *selectorIndex[Entry]) add(anchors []anchor, entry Entry) {
	if x.byAnchor == nil {
		x.byAnchor = map[anchor][]Entry{}
	}
	for _, a := range anchors {
		x.byAnchor[a] = append(x.byAnchor[a], entry)
		if !slices.Contains(x.keys, a.key) {
			x.keys = append(x.keys, a.key)
		}
	}
}

func (x *selectorIndex[Entry]) candidates(pod *snapshot.Pod) (entries []Entry) {
	for _, key := range x.keys {
		for _, a := range anchorsAt(pod, key) {
			entries = append(entries, x.byAnchor[a]...)
		}
	}
	return entries
}

// anchorsAt returns a pod's anchors for one label key.
func anchorsAt(pod *snapshot.Pod, key string) []anchor {
	value, labelled := pod.Labels[key]
	switch {
	case key != "" && !labelled:
		return nil
	case pod.Namespace == "":
		return []anchor{{key: key, value: value}}
	}
	return []anchor{{key: key, value: value}, {namespace: pod.Namespace, key: key, value: value}}
}

// podIndex finds the pods that a selector may match. A label key is indexed when it is first used.
type podIndex struct {
	all      []*PodInfo
	byAnchor map[anchor][]*PodInfo
	keys     []string
}

func (x *podIndex) add(p *PodInfo) {
	x.all = append(x.all, p)
	for _, key := range x.keys {
		x.indexByKey(p, key)
	}
}

func (x *podIndex) indexByKey(p *PodInfo, key string) {
	for _, a := range anchorsAt(p.Pod, key) {
		x.byAnchor[a] = append(x.byAnchor[a], p)
	}
}

func (x *podIndex) candidates(a anchor) []*PodInfo {
	if !slices.Contains(x.keys, a.key) {
		x.keys = append(x.keys, a.key)
		for _, p := range x.all {
			x.indexByKey(p, a.key)
		}
	}
	return x.byAnchor[a]
}
