package report

import "time"

// Lowest is the least memory headroom that a node's samples show. An eviction ends the peak, so the true low is often lower.
type Lowest struct {
	// HeadroomBytes is the distance to the OOM killer on a node with no threshold.
	HeadroomBytes int64 `json:"headroomBytes"`
	// HeadroomLowBytes is set when only a range is known. HeadroomBytes is then its high end.
	HeadroomLowBytes *int64    `json:"headroomLowBytes,omitempty"`
	Time             time.Time `json:"time"`
	LimitedBy        string    `json:"limitedBy,omitempty"`
	Basis            Basis     `json:"basis"`
}

// Timeline is a node's memory headroom over time.
type Timeline struct {
	From        time.Time `json:"from"`
	To          time.Time `json:"to"`
	StepSeconds int64     `json:"stepSeconds"`
	Steps       []Step    `json:"steps"`
}

// Step has the least headroom that was sampled in it. That is absent where there is no sample.
type Step struct {
	End           time.Time `json:"end"`
	HeadroomBytes *int64    `json:"headroomBytes,omitempty"`
}

// CulpritKind says what kind of thing used up a node.
type CulpritKind string

// The kinds of culprit.
const (
	PodCulprit CulpritKind = "Pod"
	// DaemonCulprit is something outside the pods, and has no namespace.
	DaemonCulprit CulpritKind = "Daemon"
)

// Culprit is who used up the memory for which a pod died.
type Culprit struct {
	Kind      CulpritKind `json:"kind"`
	Namespace string      `json:"namespace,omitempty"`
	Name      string      `json:"name"`
	Workload  *Workload   `json:"workload,omitempty"`
	Evidence  string      `json:"evidence"`
	// Container is given when the evidence is one sample, and not a history. Weak is then true.
	Container string `json:"container,omitempty"`
	Weak      bool   `json:"weak,omitempty"`
	// GrewBytes is its growth from Since to the death, when it used UsageBytes.
	GrewBytes    *int64    `json:"grewBytes,omitempty"`
	Since        time.Time `json:"since,omitzero"`
	UsageBytes   *int64    `json:"usageBytes,omitempty"`
	RequestBytes *int64    `json:"requestBytes,omitempty"`
	LimitBytes   *int64    `json:"limitBytes,omitempty"`
	Basis        Basis     `json:"basis"`
}

// Ref returns the namespace and name.
func (c Culprit) Ref() Ref { return Ref{Namespace: c.Namespace, Name: c.Name} }
