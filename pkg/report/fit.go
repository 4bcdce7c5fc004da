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
	// Workloads has an entry for each workload of the input. It is absent for `fit POD`.
	Workloads []WorkloadFit `json:"workloads,omitempty"`
	Items     []Fit         `json:"items"`
	// FurtherVictims are preempted by pods that are no items, such as the replacements of other victims.
	FurtherVictims []Victim `json:"furtherVictims,omitempty"`
	Races          []Race   `json:"races,omitempty"`
	// Undecided names what was not read or is not modelled, and might change the answer. No gate passes with any.
	Undecided []string `json:"undecided,omitempty"`
	// UncheckedRisks names the usage that is unknown. With any, --fail-on risk does not pass.
	UncheckedRisks []string `json:"uncheckedRisks,omitempty"`
}

// WorkloadOutcome is how a workload fares in a release.
type WorkloadOutcome string

// The outcomes.
const (
	Unchanged WorkloadOutcome = "Unchanged"
	Completes WorkloadOutcome = "Completes"
	// Stalls means that some pod that is to run never will.
	Stalls      WorkloadOutcome = "Stalls"
	NotModelled WorkloadOutcome = "NotModelled"
)

// WorkloadFit is the outcome for one workload. Its figures are absent where its controller is not modelled.
type WorkloadFit struct {
	Kind      string          `json:"kind"`
	Namespace string          `json:"namespace"`
	Name      string          `json:"name"`
	Outcome   WorkloadOutcome `json:"outcome"`
	Reason    string          `json:"reason,omitempty"`
	// Replicas is how many pods it is to have.
	Replicas *int `json:"replicas,omitempty"`
	*Readiness
	Risks []Risk `json:"risks,omitempty"`
}

func (w WorkloadFit) String() string { return w.Kind + " " + w.Namespace + "/" + w.Name }

// Readiness counts a workload's pods, of any revision, through a what-if.
type Readiness struct {
	ReadyBefore int `json:"readyBefore"`
	// LeastReady is the fewest that are ready at any moment.
	LeastReady int `json:"leastReady"`
	// Ready and Pending are at the end. Pending pods exist, and wait for a node or on one.
	Ready   int `json:"ready"`
	Pending int `json:"pending"`
}

// Race is a workload that fares worse when the same events come in another order.
type Race struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// May says in words what may happen to it.
	May string `json:"may"`
	// Orders counts the orders in which that happened, out of OfOrders. It is no probability.
	Orders   int `json:"orders"`
	OfOrders int `json:"ofOrders"`
}

func (r Race) String() string { return r.Kind + " " + r.Namespace + "/" + r.Name }

// RiskID names a kind of risk.
type RiskID string

// The risks.
const (
	RiskOOMKill  RiskID = "oom-kill"
	RiskDowntime RiskID = "downtime"
	RiskDisk     RiskID = "disk"
	RiskEviction RiskID = "eviction"
	RiskNoNode   RiskID = "no-node"
)

// Risk is harm that a release may do although its pods find a place.
type Risk struct {
	ID      RiskID `json:"id"`
	Message string `json:"message"`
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
	// Waits says why a pod that finds a node never starts there.
	Waits string `json:"waits,omitempty"`
	// Remedy is a change to the workload that would let it start.
	Remedy string `json:"remedy,omitempty"`
	// SchedulerMessage is what the real scheduler last said of a pod that exists.
	SchedulerMessage string `json:"schedulerMessage,omitempty"`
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
	// ExpectedBytes is what its workload's replicas use. It is there when that is more than the request, and counts instead.
	ExpectedBytes int64 `json:"expectedBytes,omitempty"`
	// Evicts are the pods that the kubelet then evicts, in its order.
	Evicts []Ref `json:"evicts,omitempty"`
}

// Victim is a preempted pod.
type Victim struct {
	Ref
	Workload *Workload `json:"workload,omitempty"`
	Priority int32     `json:"priority"`
	// Fate is Replaced, ReplacementPending or Lost.
	Fate            Fate   `json:"fate,omitempty"`
	Reason          string `json:"reason,omitempty"`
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

// WouldFit is the largest smaller request that fits as things are, and is within the headroom of each node that it fits.
type WouldFit struct {
	Node              string `json:"node"`
	RequestBytes      int64  `json:"requestBytes"`
	RequestMillicores int64  `json:"requestMillicores"`
	// HeadroomBytes is that of Node. It is absent when it is unknown, and then only requests were checked.
	HeadroomBytes *int64 `json:"headroomBytes,omitempty"`
	HeadroomBasis Basis  `json:"headroomBasis,omitempty"`
}

// HeldRoom is what one pod's pending resize keeps from other pods.
type HeldRoom struct {
	Ref
	Node           string `json:"node"`
	State          string `json:"state"`
	HeldBytes      int64  `json:"heldBytes"`
	HeldMillicores int64  `json:"heldMillicores"`
}
