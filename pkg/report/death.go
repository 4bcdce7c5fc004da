package report

import "time"

// Cause is what killed a pod.
type Cause string

// The causes.
const (
	CauseMemoryPressure       Cause = "MemoryPressure"
	CauseDiskPressure         Cause = "DiskPressure"
	CausePIDPressure          Cause = "PIDPressure"
	CauseStorageLimit         Cause = "StorageLimit"
	CauseRefusedUnderPressure Cause = "RefusedUnderPressure"
	CauseDidNotFit            Cause = "DidNotFit"
	CauseOOMKilled            Cause = "OOMKilled"
	CauseNodeOOM              Cause = "NodeOOM"
	CausePreempted            Cause = "Preempted"
	CausePreemptedByKubelet   Cause = "PreemptedByKubelet"
	CauseNodeLost             Cause = "NodeLost"
	CauseEvictionAPI          Cause = "EvictionAPI"
	CauseNodeShutdown         Cause = "NodeShutdown"
	CauseKubeletEviction      Cause = "KubeletEviction"
	CauseRefused              Cause = "Refused"
	CauseProbeFailed          Cause = "ProbeFailed"
	CauseDeadlineExceeded     Cause = "DeadlineExceeded"
	CauseNodeRebooted         Cause = "NodeRebooted"
	CauseDeviceTainted        Cause = "DeviceTainted"
	CauseUnknown              Cause = "Unknown"
)

// Confidence says how sure a verdict is.
type Confidence string

// The levels of confidence.
const (
	// Certain means that whatever killed the pod said so.
	Certain Confidence = "certain"
	// Likely means that the cause is inferred from the circumstances.
	Likely Confidence = "likely"
	Unsure Confidence = "unsure"
)

// Cgroup says whose memory ran out in an OOM kill.
type Cgroup string

// The cgroups, from the smallest.
const (
	CgroupContainer Cgroup = "container"
	CgroupPod       Cgroup = "pod"
	// CgroupPods is the one that all the pods of a node share.
	CgroupPods Cgroup = "pods"
	CgroupNode Cgroup = "node"
)

// PressureChange is the last change of a node's pressure condition, which outlasts the events.
type PressureChange struct {
	Condition string    `json:"condition"`
	On        bool      `json:"on"`
	Time      time.Time `json:"time"`
}

// DeathList is the answer of `why`.
type DeathList struct {
	TypeMeta
	Context
	// EventsSince is the time of the oldest event. A pod that was deleted before it has left no trace.
	EventsSince time.Time `json:"eventsSince,omitzero"`
	// EventsUnread is true when the events could not be read, so that no deleted pod can be seen.
	EventsUnread bool    `json:"eventsUnread,omitempty"`
	Items        []Death `json:"items"`
	// Namespace is the one that was looked in, unless all were.
	Namespace string `json:"namespace,omitempty"`
	// Pasted is true when the answer is about a text, and not a cluster.
	Pasted bool `json:"pasted,omitempty"`
	// Pending is true when what was asked about is no death, but a pod that waits for a node.
	Pending bool `json:"pending,omitempty"`
	// Pressures are given for a node.
	Pressures []PressureChange `json:"pressures,omitempty"`
	// Holders are the largest pods on HoldersNode now, given for a node or a workload.
	HoldersNode string `json:"holdersNode,omitempty"`
	Holders     []Pod  `json:"holders,omitempty"`
	// StoreSince is how far back the store's record goes, within the time in question.
	StoreSince time.Time `json:"storeSince,omitzero"`
	// History is the headroom of Node round its deaths, and Lowest its low point. They are given for a node, with a store.
	Node    string    `json:"node,omitempty"`
	History *Timeline `json:"history,omitempty"`
	Lowest  *Lowest   `json:"lowest,omitempty"`
	// First is given when a node with a death is tight now.
	First *FirstStep `json:"first,omitempty"`
	// Command is the next thing to run.
	Command string `json:"command,omitempty"`
}

// Death is the death of a pod, or of one of its containers.
type Death struct {
	TypeMeta
	Metadata   Metadata   `json:"metadata"`
	Cause      Cause      `json:"cause"`
	Confidence Confidence `json:"confidence"`
	// Evidence says what the verdict rests on, and Message is the cluster's own words.
	Evidence string `json:"evidence"`
	Message  string `json:"message,omitempty"`
	// Correction says what is true where Message misleads.
	Correction string `json:"correction,omitempty"`
	Remedy     string `json:"remedy,omitempty"`
	// These are the stable ids of the first sentences of Evidence, Correction and Remedy.
	EvidenceID   string `json:"evidenceId,omitempty"`
	CorrectionID string `json:"correctionId,omitempty"`
	RemedyID     string `json:"remedyId,omitempty"`
	// Changes are those of Remedy, as `plan` gives them: the culprit's, and then the victim's.
	Changes []Change `json:"changes,omitempty"`

	// Where Time is unknown, NotBefore and NotAfter bound it, or PastedTime gives it as a text did.
	Time       time.Time `json:"time,omitzero"`
	NotBefore  time.Time `json:"notBefore,omitzero"`
	NotAfter   time.Time `json:"notAfter,omitzero"`
	PastedTime string    `json:"pastedTime,omitempty"`
	// UnderWay is true while the kubelet is still stopping the pod, and AtStart when the container never ran.
	UnderWay bool `json:"underWay,omitempty"`
	AtStart  bool `json:"atStart,omitempty"`
	// Times is the number of like kills that this one stands for, if that is more than one.
	Times int32 `json:"times,omitempty"`

	Node      string    `json:"node,omitempty"`
	Workload  *Workload `json:"workload,omitempty"`
	Container string    `json:"container,omitempty"`
	Restarts  int32     `json:"restarts,omitempty"`
	// Process is the one that the kernel killed, and PodUID its pod, where only the kernel's log tells of that.
	Process string `json:"process,omitempty"`
	PodUID  string `json:"podUID,omitempty"`
	// Deleted is true when the Pod object is gone and only events or a store remain.
	Deleted bool `json:"deleted,omitempty"`
	// Preemptor is a namespace/name, or a UID that could not be resolved.
	Preemptor string `json:"preemptor,omitempty"`
	// Actor is who asked for the eviction. Reason is the actor's own, the kubelet's for a refusal, or the kind of probe or deadline.
	Actor  string `json:"actor,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Signal is the one that fired, and Rank the pod's place in the queue then.
	Signal string `json:"signal,omitempty"`
	Rank   int    `json:"rank,omitempty"`
	Cgroup Cgroup `json:"cgroup,omitempty"`
	// RankBasis is given when the rank is worked out from a store's last samples.
	RankBasis Basis `json:"rankBasis,omitempty"`
	// Culprits are who used up the node's memory, likeliest first. Command shows the node's queue as it was.
	Culprits []Culprit `json:"culprits,omitempty"`
	Command  string    `json:"command,omitempty"`
	// FromStore is true when only a store remembers the death. Time is then when that first showed it.
	FromStore bool `json:"fromStore,omitempty"`

	// Resource is what ran short. Threshold, Available and Request are for one that is not counted in bytes.
	Resource       string `json:"resource,omitempty"`
	ThresholdBytes *int64 `json:"thresholdBytes,omitempty"`
	AvailableBytes *int64 `json:"availableBytes,omitempty"`
	Threshold      *int64 `json:"threshold,omitempty"`
	Available      *int64 `json:"available,omitempty"`
	Request        *int64 `json:"request,omitempty"`
	// UsageBytes is what the message names. UsageIsPartial says that other containers, processes or volumes used more besides.
	UsageBytes     *int64 `json:"usageBytes,omitempty"`
	UsageIsPartial bool   `json:"usageIsPartial,omitempty"`
	RequestBytes   *int64 `json:"requestBytes,omitempty"`
	LimitBytes     *int64 `json:"limitBytes,omitempty"`
}

// Earliest returns the time of the death, or else the earliest that it can have been. It is zero if neither is known.
func (d *Death) Earliest() time.Time {
	if d.Time.IsZero() {
		return d.NotBefore
	}
	return d.Time
}
