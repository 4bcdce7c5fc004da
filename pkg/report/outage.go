package report

// Fate is what becomes of a pod whose node is lost.
type Fate string

// The fates.
const (
	Replaced Fate = "Replaced"
	// ReplacementPending means that a replacement cannot run, or cannot even be created.
	ReplacementPending Fate = "ReplacementPending"
	// Stuck means deleted, but not replaced until someone acts.
	Stuck Fate = "Stuck"
	// Stays means never deleted.
	Stays Fate = "Stays"
	// Lost means deleted, with nothing to bring it back.
	Lost Fate = "Lost"
)

// OutageList is the answer of `outage`. Times count from the power cut, or from the start of a drain.
type OutageList struct {
	TypeMeta
	Context
	// Mode is power-cut, deleted or drain.
	Mode  string     `json:"mode"`
	Nodes []LostNode `json:"nodes"`
	// Assumptions are the control plane's settings that were assumed, because they cannot be read.
	Assumptions []string    `json:"assumptions,omitempty"`
	Items       []Displaced `json:"items"`
	Downtime    []Downtime  `json:"downtime,omitempty"`
	Survivors   []Survivor  `json:"survivors,omitempty"`
	// Workloads has each workload that loses a pod, with its node or to a preemption.
	Workloads []TouchedWorkload `json:"workloads"`

	// ControlPlaneLoses names the parts of the control plane that are lost with the nodes. Nothing is then deleted or replaced.
	ControlPlaneLoses []string `json:"controlPlaneLoses,omitempty"`
	// DrainBlocked is true when no flag would let kubectl drain finish.
	DrainBlocked bool `json:"drainBlocked,omitempty"`
	// Steps are set with --serial. StuckAt names the node whose drain does not finish.
	Steps   []UpgradeStep `json:"steps,omitempty"`
	StuckAt string        `json:"stuckAt,omitempty"`
	Races   []Race        `json:"races,omitempty"`
	// Undecided names what was not read or is not modelled, and might change the answer. Any entry fails every level of --fail-on.
	Undecided []string `json:"undecided,omitempty"`
	// UndecidedIDs has the id of each entry of Undecided.
	UndecidedIDs []string `json:"undecidedIds,omitempty"`
	// UncheckedRisks names the headroom and the usage that are unknown. Any entry fails --fail-on risk.
	UncheckedRisks []string `json:"uncheckedRisks,omitempty"`
	// UncheckedRiskIDs has the id of each entry of UncheckedRisks.
	UncheckedRiskIDs []string `json:"uncheckedRiskIds,omitempty"`
}

// TouchedWorkload is a workload that loses a pod.
type TouchedWorkload struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Readiness
}

// StepResult is how the drain of one node ends.
type StepResult string

// The results.
const (
	Drained    StepResult = "Drained"
	StuckOn    StepResult = "Stuck"
	NotReached StepResult = "NotReached"
)

// UpgradeStep is the drain of one node in a node pool's upgrade.
type UpgradeStep struct {
	Node string `json:"node"`
	// Spare is true of a node that --surge adds, and that is drained at the end.
	Spare   bool       `json:"spare,omitempty"`
	Result  StepResult `json:"result"`
	Evicted int        `json:"evicted"`
	// Pending counts the replacements that cannot run while the node is away.
	Pending int `json:"pending"`
}

// LostNode is the timeline of one node.
type LostNode struct {
	Name                 string `json:"name"`
	NotReadyAfterSeconds *int64 `json:"notReadyAfterSeconds,omitempty"`
	// TaintedAfterSeconds is absent if so many nodes are down that the controller does not taint this node.
	TaintedAfterSeconds *int64 `json:"taintedAfterSeconds,omitempty"`
}

// Displaced is a pod on a lost node.
type Displaced struct {
	TypeMeta
	Metadata Metadata  `json:"metadata"`
	Node     string    `json:"node"`
	Workload *Workload `json:"workload,omitempty"`
	// TiedToNode is true of DaemonSet and static pods, which are not meant to move.
	TiedToNode bool   `json:"tiedToNode,omitempty"`
	Fate       Fate   `json:"fate"`
	Reason     string `json:"reason,omitempty"`
	ReasonID   string `json:"reasonId,omitempty"`
	// Refused says why no replacement is created, where one should be.
	Refused string `json:"refused,omitempty"`
	// DeletedAfterSeconds and ReplacementNode are estimates.
	DeletedAfterSeconds *int64   `json:"deletedAfterSeconds,omitempty"`
	ReplacementNode     string   `json:"replacementNode,omitempty"`
	Victims             []Victim `json:"victims,omitempty"`
	NotModelled         []string `json:"notModelled,omitempty"`
	// Command frees a pod that is stuck, and Risk is its warning. Both are set only if the node is unreachable now.
	Risk    string `json:"risk,omitempty"`
	RiskID  string `json:"riskId,omitempty"`
	Command string `json:"command,omitempty"`
	// BlocksDrain says why kubectl drain would stop at this pod.
	BlocksDrain string `json:"blocksDrain,omitempty"`
	// DrainBlockers are the reasons in BlocksDrain that no flag of kubectl drain removes.
	DrainBlockers []Note `json:"drainBlockers,omitempty"`
	// DrainFlags are the flags that kubectl drain needs for this pod.
	DrainFlags []string `json:"drainFlags,omitempty"`
}

// Downtime is a workload that is left with no ready replica.
type Downtime struct {
	Namespace string   `json:"namespace"`
	Workload  Workload `json:"workload"`
	// Seconds runs until a replacement is scheduled, and leaves out its start-up. It is absent if the workload stays down.
	Seconds *int64 `json:"seconds,omitempty"`
	// UntilReturnOf is set in place of Seconds if the workload is down until this node returns from its upgrade.
	UntilReturnOf string `json:"untilReturnOf,omitempty"`
}

// Survivor is a remaining node that receives replacement pods.
type Survivor struct {
	Name          string `json:"name"`
	Arrivals      int    `json:"arrivals"`
	HeadroomBytes *int64 `json:"headroomBytes,omitempty"`
	HeadroomBasis Basis  `json:"headroomBasis,omitempty"`
	// HeadroomAfterBytes is an estimate. It assumes that each replacement uses what the original pod uses now.
	HeadroomAfterBytes *int64 `json:"headroomAfterBytes,omitempty"`
	// Overcommitted is true if HeadroomAfterBytes is negative. Evicts are the pods that the kubelet then evicts, in order.
	Overcommitted bool  `json:"overcommitted,omitempty"`
	Evicts        []Ref `json:"evicts,omitempty"`
}

// ScenarioList is the answer of `outage --each`, worst first.
type ScenarioList struct {
	TypeMeta
	Context
	// Each is node or zone.
	Each  string     `json:"each"`
	Items []Scenario `json:"items"`
	// Undecided is as in OutageList.
	Undecided []string `json:"undecided,omitempty"`
	// UndecidedIDs has the id of each entry of Undecided.
	UndecidedIDs []string `json:"undecidedIds,omitempty"`
}

// Scenario sums up the loss of the node or zone that Metadata names.
type Scenario struct {
	TypeMeta
	Metadata Metadata `json:"metadata"`
	// Survivable is true when every pod that should move does, and no remaining node starts to evict.
	Survivable bool `json:"survivable"`
	Pods       int  `json:"pods"`
	Replaced   int  `json:"replaced"`
	Pending    int  `json:"pending"`
	// Stuck includes the pods that stay although they should move.
	Stuck              int    `json:"stuck"`
	Lost               int    `json:"lost"`
	Preempted          int    `json:"preempted"`
	WorkloadsDown      int    `json:"workloadsDown"`
	LeastHeadroomBytes *int64 `json:"leastHeadroomBytes,omitempty"`
	// Harm names the first problem on which --fail-on pending fails.
	Harm   string `json:"harm,omitempty"`
	HarmID string `json:"harmId,omitempty"`
	// EvictionRisk names a remaining node that would evict pods, or says why that is unknown. It fails --fail-on risk.
	EvictionRisk   string `json:"evictionRisk,omitempty"`
	EvictionRiskID string `json:"evictionRiskId,omitempty"`
}
