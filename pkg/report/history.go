package report

import "time"

// Lowest is the lowest memory headroom in a node's samples.
// The real minimum is often lower, because an eviction frees memory before the next sample is taken.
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

// Step is one interval of a Timeline. HeadroomBytes is its lowest sample, and is absent if the interval has no sample.
type Step struct {
	End           time.Time `json:"end"`
	HeadroomBytes *int64    `json:"headroomBytes,omitempty"`
}

// CulpritKind says whether the probable cause is a pod or a system daemon.
type CulpritKind string

// The values of CulpritKind.
const (
	PodCulprit CulpritKind = "Pod"
	// DaemonCulprit is a process outside the pods. It has no namespace.
	DaemonCulprit CulpritKind = "Daemon"
)

// Culprit is the probable cause of a termination: the pod or daemon that used up the node's memory.
type Culprit struct {
	Kind      CulpritKind `json:"kind"`
	Namespace string      `json:"namespace,omitempty"`
	Name      string      `json:"name"`
	Workload  *Workload   `json:"workload,omitempty"`
	Evidence  string      `json:"evidence"`
	// Container is set if the evidence is a single sample and not a history. Weak is then true.
	Container string `json:"container,omitempty"`
	Weak      bool   `json:"weak,omitempty"`
	// GrewBytes is the growth between Since and the termination. UsageBytes is the usage at the termination.
	GrewBytes    *int64    `json:"grewBytes,omitempty"`
	Since        time.Time `json:"since,omitzero"`
	UsageBytes   *int64    `json:"usageBytes,omitempty"`
	RequestBytes *int64    `json:"requestBytes,omitempty"`
	LimitBytes   *int64    `json:"limitBytes,omitempty"`
	Basis        Basis     `json:"basis"`
	// Replicas is the number of the workload's pods on the node that GrewBytes sums up, if there are several.
	Replicas int `json:"replicas,omitempty"`
	Behaviour
}

// Ref returns the namespace and name.
func (c Culprit) Ref() Ref { return Ref{Namespace: c.Namespace, Name: c.Name} }
