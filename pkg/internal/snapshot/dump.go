package snapshot

import "slices"

// Dump describes the files that a snapshot was made from, where other tools wrote them.
type Dump struct {
	Format DumpFormat `json:"format"`
	// Namespaces are those whose pods it lists, where that is not all of them.
	Namespaces []string `json:"namespaces,omitempty"`
	// VersionAssumed is true when it does not give the control plane's version, so that ServerVersion is the newest kubelet's.
	VersionAssumed bool `json:"versionAssumed,omitzero"`
}

// DumpFormat is the tool that wrote a dump.
type DumpFormat string

// The formats.
const (
	KubectlGet    DumpFormat = "kubectl-get"
	ClusterInfo   DumpFormat = "cluster-info"
	SupportBundle DumpFormat = "support-bundle"
)

// MissingFromDump reports whether the failure is only that a dump lacks some or all of a kind.
func (f *Failure) MissingFromDump() bool {
	return f != nil && (f.Cause == NotDumped || f.Cause == PartlyDumped)
}

// Partial returns why a dump cannot stand for the whole cluster, or nil.
func (s *Snapshot) Partial() *Failure {
	for _, read := range []Read{ReadNodes, ReadPods} {
		if failure := s.Failure(read); failure.MissingFromDump() {
			return failure
		}
	}
	return nil
}

// Within returns the snapshot for a question about the pods of one namespace alone. A dump that lists those lacks no pod.
func (s *Snapshot) Within(namespace string) *Snapshot {
	if s.Dump == nil || !slices.Contains(s.Dump.Namespaces, namespace) {
		return s
	}
	within := *s
	within.Failures = slices.DeleteFunc(slices.Clone(s.Failures), func(f Failure) bool { return f.Read == ReadPods })
	return &within
}
