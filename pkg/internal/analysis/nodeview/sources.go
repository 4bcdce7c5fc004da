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
	name     snapshot.Source
	provides capabilities
	// read returns false if the source has no data at all. It may return the pods' usage without the node's.
	read func(facts) (reading, bool)
	// notes says why data from this source is missing or estimated. It is called even if another source was chosen.
	notes func(facts, reading) []message.Message
}

// capabilities says what a source provides in addition to the working sets of the node and its containers.
type capabilities struct {
	// basis is measured if the kubelet acts on these same values. It is empty if the source sets a basis for each value.
	basis report.Basis
	// podsCgroup is true if the source measures the pods cgroup. Otherwise the sum of the pods is used.
	podsCgroup bool
	// disksAndPIDs is true if the source has the signals for filesystems and PIDs.
	disksAndPIDs bool
}

// usageSources lists the sources, best first. All the usage of one node comes from a single source.
func usageSources() []usageSource {
	return []usageSource{
		{
			name:     snapshot.Kubelet,
			provides: capabilities{basis: report.Measured, podsCgroup: true, disksAndPIDs: true},
			read:     readSummary,
			notes:    kubeletNotes,
		},
		{
			name:  snapshot.Prometheus,
			read:  readPrometheus,
			notes: prometheusNotes,
		},
		{
			name:     snapshot.MetricsServer,
			provides: capabilities{basis: report.Estimated},
			read:     readMetrics,
			notes:    metricsNotes,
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

// reading is the data that one source has about a node.
type reading struct {
	source   snapshot.Source
	provides capabilities
	node     Usage
	// pods has an entry for each of facts.pods.
	pods  []PodUsage
	notes []message.Message
}

// readUsage uses the first source that --source allows and that has the node's usage.
// If there is none, it uses the first source that may have the pods' usage.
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
		read = read.withSource(s)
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

// withSource records the source in the reading, and sets the basis of its values.
func (r reading) withSource(s usageSource) reading {
	r.source, r.provides = s.name, s.provides
	if s.provides.basis == "" {
		return r
	}
	if r.node.Sample.Source != "" {
		r.node.Basis = s.provides.basis
	}
	for i := range r.pods {
		if r.pods[i].Known {
			r.pods[i].Basis = s.provides.basis
		}
	}
	return r
}

// covers reports whether the reading can have values for a resource.
func (r reading) covers(resource eviction.Resource) bool {
	short := r.node.Summary != nil && r.node.Summary.Short
	return resource == eviction.Memory || r.provides.disksAndPIDs && !short
}
