package report

// Fate is what becomes of a pod whose node is lost.
type Fate string

// The fates.
const (
	Replaced Fate = "Replaced"
	// ReplacementPending means that a replacement is created and cannot run.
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
	// Assumptions are the control plane's settings, which cannot be read.
	Assumptions []string    `json:"assumptions,omitempty"`
	Items       []Displaced `json:"items"`
	Downtime    []Downtime  `json:"downtime,omitempty"`
	Survivors   []Survivor  `json:"survivors,omitempty"`
}

// LostNode is the timeline of one node.
type LostNode struct {
	Name                 string `json:"name"`
	NotReadyAfterSeconds *int64 `json:"notReadyAfterSeconds,omitempty"`
	// TaintedAfterSeconds is absent when the controller holds back because too much is down.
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
	// DeletedAfterSeconds and ReplacementNode are estimates.
	DeletedAfterSeconds *int64   `json:"deletedAfterSeconds,omitempty"`
	ReplacementNode     string   `json:"replacementNode,omitempty"`
	Victims             []Victim `json:"victims,omitempty"`
	NotModelled         []string `json:"notModelled,omitempty"`
	// Command frees a pod that is stuck, at a Risk.
	Command string `json:"command,omitempty"`
	Risk    string `json:"risk,omitempty"`
	// BlocksDrain says why kubectl drain would stop at this pod.
	BlocksDrain string `json:"blocksDrain,omitempty"`
}

// Downtime is a workload that is left with no ready replica.
type Downtime struct {
	Namespace string   `json:"namespace"`
	Workload  Workload `json:"workload"`
	// Seconds runs until a replacement is scheduled, and leaves out its start-up. It is absent when someone must act.
	Seconds *int64 `json:"seconds,omitempty"`
}

// Survivor is a node that takes in moved pods.
type Survivor struct {
	Name          string `json:"name"`
	Arrivals      int    `json:"arrivals"`
	HeadroomBytes *int64 `json:"headroomBytes,omitempty"`
	HeadroomBasis Basis  `json:"headroomBasis,omitempty"`
	// HeadroomAfterBytes is an estimate that takes the moved pods to use what they use today.
	HeadroomAfterBytes *int64 `json:"headroomAfterBytes,omitempty"`
}

// ScenarioList is the answer of `outage --each`, worst first.
type ScenarioList struct {
	TypeMeta
	Context
	// Each is node or zone.
	Each  string     `json:"each"`
	Items []Scenario `json:"items"`
}

// Scenario sums up the loss of the node or zone that Metadata names.
type Scenario struct {
	TypeMeta
	Metadata Metadata `json:"metadata"`
	// Survivable is true when every pod that should move does, and no survivor is pushed into evicting.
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
}
