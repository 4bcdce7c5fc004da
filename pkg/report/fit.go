package report

// Verdict is what the scheduler would do with a pod.
type Verdict string

// The verdicts.
const (
	Fits     Verdict = "Fits"
	Preempts Verdict = "Preempts"
	Pending  Verdict = "Pending"
)

// FitList is the answer of `fit`.
type FitList struct {
	TypeMeta
	Context
	Items []Fit `json:"items"`
}

// Fit is the verdict on one incoming pod, given those before it.
type Fit struct {
	TypeMeta
	Metadata Metadata  `json:"metadata"`
	Workload *Workload `json:"workload,omitempty"`
	// Replaces is the old pod that a rollout removes to make way for this one.
	Replaces string `json:"replaces,omitempty"`

	Priority          int32 `json:"priority"`
	RequestBytes      int64 `json:"requestBytes"`
	RequestMillicores int64 `json:"requestMillicores"`

	Verdict Verdict `json:"verdict"`
	// Node is the likeliest of the Candidates, or the node of a preemption. Basis is estimated when chance has a say in it.
	Node         string        `json:"node,omitempty"`
	Basis        Basis         `json:"basis,omitempty"`
	Candidates   []string      `json:"candidates"`
	Victims      []Victim      `json:"victims"`
	Alternatives []Alternative `json:"alternatives,omitempty"`
	// BudgetViolations counts the victims whose PodDisruptionBudget the scheduler overrides.
	BudgetViolations int `json:"budgetViolations,omitempty"`

	// Refused says why the pod would not even be created, or is held back.
	Refused string `json:"refused,omitempty"`
	// Obstacles say why a pod that does not fit as things are does not, node by node.
	Obstacles []Obstacle `json:"obstacles,omitempty"`
	WouldFit  *WouldFit  `json:"wouldFit,omitempty"`
	// Resizes are the pending resizes that hold room on the nodes that are short of it, largest first.
	Resizes []HeldRoom `json:"resizes,omitempty"`
	// Autoscaler names what may add a node for a Pending pod.
	Autoscaler  string   `json:"autoscaler,omitempty"`
	NotModelled []string `json:"notModelled,omitempty"`

	// HeadroomBytes is the node's real headroom before this pod. Overcommits is true when the request is more than that.
	HeadroomBytes *int64 `json:"headroomBytes,omitempty"`
	Overcommits   bool   `json:"overcommits,omitempty"`
	HeadroomBasis Basis  `json:"headroomBasis,omitempty"`
}

// Victim is a preempted pod.
type Victim struct {
	Ref
	Priority int32 `json:"priority"`
	// Fate is Replaced, ReplacementPending or Lost.
	Fate            Fate   `json:"fate,omitempty"`
	ReplacementNode string `json:"replacementNode,omitempty"`
}

// Alternative is another preemption that ties with the one given.
type Alternative struct {
	Node    string `json:"node"`
	Victims []Ref  `json:"victims"`
}

// Obstacle is a reason that keeps a pod off some nodes.
type Obstacle struct {
	Reason string   `json:"reason"`
	Nodes  []string `json:"nodes"`
}

// WouldFit is the largest smaller request that fits as things are.
type WouldFit struct {
	Node              string `json:"node"`
	RequestBytes      int64  `json:"requestBytes"`
	RequestMillicores int64  `json:"requestMillicores"`
}

// HeldRoom is what one pod's pending resize keeps from other pods.
type HeldRoom struct {
	Ref
	Node           string `json:"node"`
	State          string `json:"state"`
	HeldBytes      int64  `json:"heldBytes"`
	HeldMillicores int64  `json:"heldMillicores"`
}
