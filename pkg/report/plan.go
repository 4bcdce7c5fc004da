package report

// Plan is the answer of `plan`: the changes that make a scope safe, most urgent first.
type Plan struct {
	TypeMeta
	Context
	// Warnings name the nodes that the changes may leave tight or evicting.
	Warnings []Note     `json:"warnings,omitempty"`
	First    *FirstStep `json:"first,omitempty"`
	Items    []Change   `json:"items"`
	// Held are the workloads that are at risk and are left unchanged.
	Held []Held `json:"held,omitempty"`
	// Nodes are those that the changes bear on, with the least headroom first.
	Nodes []NodeOutlook `json:"nodes,omitempty"`
	// Checked counts the workloads that were looked at.
	Checked int `json:"checked"`
	// Unsized counts those of them that run, and have no usage figure to size on.
	Unsized int `json:"unsized,omitempty"`
}

// FirstStep buys time on a node that is tight now.
type FirstStep struct {
	// ID is stable, and says which kind of step this is.
	ID      string `json:"id"`
	Node    string `json:"node"`
	Message string `json:"message"`
	Command string `json:"command,omitempty"`
}

// Held is a workload that is left as it is.
type Held struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Reason    string `json:"reason"`
	ReasonID  string `json:"reasonId"`
}

// ChangeKind says what a change sets.
type ChangeKind string

// The kinds of change.
const (
	ChangeRequest     ChangeKind = "request"
	ChangeLimit       ChangeKind = "limit"
	ChangeReservation ChangeKind = "reservation"
	ChangeThreshold   ChangeKind = "threshold"
	// ChangeCapacity stands in for a change that the cluster or a quota has no room for.
	ChangeCapacity ChangeKind = "capacity"
)

// Sizing says what a figure was worked out from.
type Sizing string

// The sizings.
const (
	OneSample Sizing = "sample"
	PeakUsage Sizing = "peak"
)

// Pattern says how a workload's usage moves over time.
type Pattern string

// Growing is usage that has stayed above every healthy peak of its workload.
const Growing Pattern = "Growing"

// Change is one figure to set. Metadata names the workload, the bare pod or the pool.
type Change struct {
	TypeMeta
	Metadata    Metadata `json:"metadata"`
	SubjectKind string   `json:"subjectKind"`
	// Container is empty for a pod's own resources, and for a pool.
	Container string     `json:"container,omitempty"`
	Change    ChangeKind `json:"change"`
	// FromBytes is absent where nothing is set. For capacity it is what is free, and ToBytes what is needed.
	FromBytes  *int64 `json:"fromBytes,omitempty"`
	ToBytes    *int64 `json:"toBytes,omitempty"`
	ShortBytes *int64 `json:"shortBytes,omitempty"`
	// RaiseLimit is true of a request that takes its limit up with it. The limit is then an item too.
	RaiseLimit bool `json:"raiseLimit,omitempty"`

	// UsageBytes is what the figure is sized on. Basis is measured only for a peak of the kubelet's own figures.
	UsageBytes *int64 `json:"usageBytes,omitempty"`
	SizedFrom  Sizing `json:"sizedFrom,omitempty"`
	Basis      Basis  `json:"basis"`

	// The rest is the same for all the changes to one subject.
	Culprit bool `json:"culprit,omitempty"`
	// Pattern is set for a workload whose growth was measured. Its limit is above HealthyPeakBytes.
	Pattern          Pattern `json:"pattern,omitempty"`
	HealthyPeakBytes *int64  `json:"healthyPeakBytes,omitempty"`
	Reason           string  `json:"reason"`
	ReasonID         string  `json:"reasonId"`
	// QOSClass is the pods' new class, if that changes.
	QOSClass string   `json:"qosClass,omitempty"`
	Cautions []string `json:"cautions,omitempty"`
	// Unproved says what could not be tried on a copy, and why.
	Unproved []string `json:"unproved,omitempty"`
	// Warnings has Cautions and then Unproved, with ids. The single caution of a workload's capacity item is split into its parts.
	Warnings []Note `json:"warnings,omitempty"`
	// Command makes them all in one rollout, and can be run twice. Patch is the same as a strategic merge patch, in JSON.
	Command string      `json:"command,omitempty"`
	Patch   string      `json:"patch,omitempty"`
	InPlace *InPlace    `json:"inPlace,omitempty"`
	Pool    *PoolChange `json:"pool,omitempty"`
	// IfALeak is on a culprit's capacity item. It has a limit under the present usage, which kills a pod that needs that much.
	IfALeak []Change `json:"ifALeak,omitempty"`
}

// InPlace resizes the one pod that is most at risk, with no restart. It must come before the change's own command.
type InPlace struct {
	Pod     string `json:"pod"`
	Command string `json:"command"`
}

// PoolChange is what a change to some kubelets costs. Its figures are of the node that is left with least.
type PoolChange struct {
	Nodes []string `json:"nodes"`
	// KubeletConfig is YAML with every key of each map that it sets. Where says where the provider takes it.
	// It is empty where these settings alone would stop the kubelet from starting.
	KubeletConfig string `json:"kubeletConfig"`
	Where         string `json:"where"`

	AllocatableBytes      int64 `json:"allocatableBytes"`
	AllocatableAfterBytes int64 `json:"allocatableAfterBytes"`
	// PodsFit is whether the pods' requests, after the plan, still fit. It is absent when some pods are unseen.
	PodsFit            *bool  `json:"podsFit,omitempty"`
	HeadroomAfterBytes *int64 `json:"headroomAfterBytes,omitempty"`
}

// NodeOutlook is a node before and after a plan's changes to workloads.
type NodeOutlook struct {
	Name          string `json:"name"`
	HeadroomBytes *int64 `json:"headroomBytes,omitempty"`
	// HeadroomAfterBytes is with each culprit at its new limit, and the new pods where they are likeliest to land.
	HeadroomAfterBytes *int64 `json:"headroomAfterBytes,omitempty"`
	RequestsBytes      int64  `json:"requestsBytes"`
	RequestsAfterBytes int64  `json:"requestsAfterBytes"`
	// Exposed counts the pods that are over their request. ExposedAfter leaves out the culprits, which a limit holds.
	Exposed      int `json:"exposed"`
	ExposedAfter int `json:"exposedAfter"`
}

// Advice is what to do about one workload. It is what `plan` says of it.
type Advice struct {
	First *FirstStep `json:"first,omitempty"`
	// Remedy is the changes in a sentence, or why there are none.
	Remedy   string   `json:"remedy"`
	RemedyID string   `json:"remedyId,omitempty"`
	Changes  []Change `json:"changes,omitempty"`
}
