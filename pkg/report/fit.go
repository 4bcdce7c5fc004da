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
	// FurtherVictims are preempted by pods that are not in Items, such as the replacements of other victims.
	FurtherVictims []Victim `json:"furtherVictims,omitempty"`
	Races          []Race   `json:"races,omitempty"`
	// Undecided names what was not read or is not modelled, and might change the answer. Any entry fails every level of --fail-on.
	Undecided []string `json:"undecided,omitempty"`
	// UndecidedIDs has the id of each entry of Undecided.
	UndecidedIDs []string `json:"undecidedIds,omitempty"`
	// UncheckedRisks names the usage that is unknown. Any entry fails --fail-on risk.
	UncheckedRisks []string `json:"uncheckedRisks,omitempty"`
	// UncheckedRiskIDs has the id of each entry of UncheckedRisks.
	UncheckedRiskIDs []string `json:"uncheckedRiskIds,omitempty"`
}

// WorkloadOutcome is what a release does to a workload.
type WorkloadOutcome string

// The outcomes.
const (
	Unchanged WorkloadOutcome = "Unchanged"
	Completes WorkloadOutcome = "Completes"
	// Stalls means that at least one pod of the workload never becomes ready.
	Stalls      WorkloadOutcome = "Stalls"
	NotModelled WorkloadOutcome = "NotModelled"
)

// WorkloadFit is the outcome for one workload. The counts are absent if its controller is not modelled.
type WorkloadFit struct {
	Kind      string          `json:"kind"`
	Namespace string          `json:"namespace"`
	Name      string          `json:"name"`
	Outcome   WorkloadOutcome `json:"outcome"`
	Reason    string          `json:"reason,omitempty"`
	ReasonID  string          `json:"reasonId,omitempty"`
	// Replicas is the desired number of pods.
	Replicas *int `json:"replicas,omitempty"`
	*Readiness
	Risks []Risk `json:"risks,omitempty"`
}

func (w WorkloadFit) String() string { return w.Kind + " " + w.Namespace + "/" + w.Name }

// Readiness counts a workload's pods, of any revision, during a simulation.
type Readiness struct {
	ReadyBefore int `json:"readyBefore"`
	// LeastReady is the fewest that are ready at any moment.
	LeastReady int `json:"leastReady"`
	// Ready and Pending are counted at the end. Pending pods exist, but are not scheduled or have not started.
	Ready   int `json:"ready"`
	Pending int `json:"pending"`
}

// Race is a workload that ends worse when the same events come in another order.
type Race struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// ID and Message say what may happen to the workload. May says the same in a few words, such as "stall".
	ID      string `json:"id"`
	Message string `json:"message"`
	May     string `json:"may"`
	// Orders counts the orders in which that happened, out of OfOrders. It is not a probability.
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

// Risk is harm that a release may do even if its pods are scheduled.
type Risk struct {
	ID      RiskID `json:"id"`
	Message string `json:"message"`
}

// Fit is the verdict on one new pod. It takes the earlier new pods into account.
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
	// Node is the likeliest of the Candidates, or the node of a preemption. Basis is estimated if the choice is partly random.
	Node         string        `json:"node,omitempty"`
	Basis        Basis         `json:"basis,omitempty"`
	Candidates   []string      `json:"candidates"`
	Victims      []Victim      `json:"victims"`
	Alternatives []Alternative `json:"alternatives,omitempty"`
	// BudgetViolations counts the victims whose PodDisruptionBudget the scheduler overrides.
	BudgetViolations int `json:"budgetViolations,omitempty"`

	// Refused says why the pod is not created.
	Refused   string `json:"refused,omitempty"`
	RefusedID string `json:"refusedId,omitempty"`
	// Waits says why a pod that is scheduled to a node never starts there.
	Waits   string `json:"waits,omitempty"`
	WaitsID string `json:"waitsId,omitempty"`
	// Remedy is a change to the workload that would let the pod start.
	Remedy string `json:"remedy,omitempty"`
	// SchedulerMessage is what the real scheduler last reported for an existing pod.
	SchedulerMessage string `json:"schedulerMessage,omitempty"`
	// Obstacles say, for each node, why the pod does not fit without preemption.
	Obstacles []Obstacle `json:"obstacles,omitempty"`
	WouldFit  *WouldFit  `json:"wouldFit,omitempty"`
	// Resizes are the pending resizes that reserve resources on the nodes that have too little for this pod, largest first.
	Resizes []HeldRoom `json:"resizes,omitempty"`
	// Autoscaler names the node autoscaler that may add a node for a Pending pod.
	Autoscaler  string   `json:"autoscaler,omitempty"`
	NotModelled []string `json:"notModelled,omitempty"`

	// HeadroomBytes is the node's real headroom before this pod. Overcommits is true when the request is more than that.
	HeadroomBytes *int64 `json:"headroomBytes,omitempty"`
	Overcommits   bool   `json:"overcommits,omitempty"`
	HeadroomBasis Basis  `json:"headroomBasis,omitempty"`
	// ExpectedBytes is what the workload's replicas use. It is set only if that exceeds the request, and then replaces the request.
	ExpectedBytes int64 `json:"expectedBytes,omitempty"`
	// Evicts are the pods that the kubelet then evicts, in eviction order.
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
	ReasonID        string `json:"reasonId,omitempty"`
	ReplacementNode string `json:"replacementNode,omitempty"`
}

// Alternative is another preemption that the scheduler is equally likely to choose.
type Alternative struct {
	Node    string `json:"node"`
	Victims []Ref  `json:"victims"`
}

// Obstacle is a reason that keeps a pod off some nodes.
type Obstacle struct {
	Reason string   `json:"reason"`
	Nodes  []string `json:"nodes"`
}

// WouldFit is the largest smaller request that fits without preemption, and is within the headroom of each node that it fits.
type WouldFit struct {
	Node              string `json:"node"`
	RequestBytes      int64  `json:"requestBytes"`
	RequestMillicores int64  `json:"requestMillicores"`
	// HeadroomBytes is the headroom of Node. It is absent when it is unknown, and then only requests were checked.
	HeadroomBytes *int64 `json:"headroomBytes,omitempty"`
	HeadroomBasis Basis  `json:"headroomBasis,omitempty"`
}

// HeldRoom is the memory and CPU that one pod's pending resize reserves.
type HeldRoom struct {
	Ref
	Node           string `json:"node"`
	State          string `json:"state"`
	HeldBytes      int64  `json:"heldBytes"`
	HeldMillicores int64  `json:"heldMillicores"`
}
