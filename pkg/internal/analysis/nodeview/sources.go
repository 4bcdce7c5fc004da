package nodeview

import (
	"cmp"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// usageSource is one place where usage can come from.
type usageSource struct {
	name  snapshot.Source
	gives abilities
	// read returns false when the source has nothing at all. It may have the pods without the node.
	read func(facts) (reading, bool)
	// gaps says what kept the source from giving more. It is called whichever source was chosen.
	gaps func(facts, reading) []message.Message
}

// abilities is what a source can give beyond the working sets of a node and of its containers.
type abilities struct {
	// basis is measured when the figures are those that the kubelet itself acts on. It is empty where each figure has its own.
	basis report.Basis
	// podsCgroup is the pods' cgroup as a whole. Without it, the sum of the pods stands in.
	podsCgroup bool
	// disksAndPIDs is every signal that is not about memory.
	disksAndPIDs bool
}

// usageSources lists the sources, best first. A node takes all its figures from one.
func usageSources() []usageSource {
	return []usageSource{
		{
			name:  snapshot.Kubelet,
			gives: abilities{basis: report.Measured, podsCgroup: true, disksAndPIDs: true},
			read:  readSummary,
			gaps:  kubeletGaps,
		},
		{
			name: snapshot.Prometheus,
			read: readStore,
			gaps: storeGaps,
		},
		{
			name:  snapshot.MetricsServer,
			gives: abilities{basis: report.Estimated},
			read:  readMetrics,
			gaps:  metricsGaps,
		},
	}
}

// Sources returns the values of Options.Source.
func Sources() []snapshot.Source {
	names := []snapshot.Source{snapshot.Auto}
	for _, s := range usageSources() {
		names = append(names, s.name)
	}
	return names
}

// reading is what one source has on a node.
type reading struct {
	source snapshot.Source
	gives  abilities
	node   Usage
	// pods has an entry for each of facts.pods.
	pods  []PodUsage
	notes []message.Message
}

// readUsage takes the first source that the user allows and that has the node's usage.
// Failing that, it takes the first that may have the pods'.
func readUsage(f facts) reading {
	var fallback *reading
	for _, s := range usageSources() {
		if !f.options.Source.Allows(s.name) {
			continue
		}
		read, found := s.read(f)
		if !found {
			continue
		}
		read = read.from(s)
		if read.node.Known() {
			return read
		}
		fallback = cmp.Or(fallback, &read)
	}
	if fallback == nil {
		return reading{pods: make([]PodUsage, len(f.pods))}
	}
	return *fallback
}

// from marks the reading's figures with what their source can give.
func (r reading) from(s usageSource) reading {
	r.source, r.gives = s.name, s.gives
	if s.gives.basis == "" {
		return r
	}
	if r.node.Sample.Source != "" {
		r.node.Basis = s.gives.basis
	}
	for i := range r.pods {
		if r.pods[i].Known {
			r.pods[i].Basis = s.gives.basis
		}
	}
	return r
}

// covers reports whether the reading can have figures on a resource.
func (r reading) covers(resource eviction.Resource) bool {
	short := r.node.Summary != nil && r.node.Summary.Short
	return resource == eviction.Memory || r.gives.disksAndPIDs && !short
}
