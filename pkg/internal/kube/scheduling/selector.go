package scheduling

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// selectorOf takes a selector that does not parse to match nothing.
func selectorOf(from *metav1.LabelSelector) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(from)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}

// selectorKey tells selectors apart. Everything and Nothing both print as "".
func selectorKey(selector labels.Selector) string {
	if labels.MatchesNothing(selector) {
		return "!"
	}
	return selector.String()
}

// anchor is a label that every pod picked by some selector has. Its zero value is no label at all.
type anchor struct {
	// namespace is empty for a selector that reaches several.
	namespace, key, value string
}

// anchorsOf returns some anchors, of which every pod that the selector picks has exactly one.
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

// selectorIndex finds the selectors that may pick a pod, without trying them all. Its zero value is ready to use.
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

// anchorsAt returns the anchors with that key that a pod has.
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

// podIndex finds the pods that a selector may pick. A label key is indexed when it is first asked for.
type podIndex struct {
	all      []*PodInfo
	byAnchor map[anchor][]*PodInfo
	keys     []string
}

func (x *podIndex) add(p *PodInfo) {
	x.all = append(x.all, p)
	for _, key := range x.keys {
		x.file(p, key)
	}
}

func (x *podIndex) file(p *PodInfo, key string) {
	for _, a := range anchorsAt(p.Pod, key) {
		x.byAnchor[a] = append(x.byAnchor[a], p)
	}
}

func (x *podIndex) candidates(a anchor) []*PodInfo {
	if !slices.Contains(x.keys, a.key) {
		x.keys = append(x.keys, a.key)
		for _, p := range x.all {
			x.file(p, a.key)
		}
	}
	return x.byAnchor[a]
}
