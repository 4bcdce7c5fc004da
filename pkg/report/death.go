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

// DeathList is the answer of `why`.
type DeathList struct {
	TypeMeta
	Context
	// EventsSince is the time of the oldest event. A pod that was deleted before it has left no trace.
	EventsSince time.Time `json:"eventsSince,omitzero"`
	// EventsUnread is true when the events could not be read, so that no deleted pod can be seen.
	EventsUnread bool    `json:"eventsUnread,omitempty"`
	Items        []Death `json:"items"`
	// Holders are the largest pods on HoldersNode now, given for a node or a workload.
	HoldersNode string `json:"holdersNode,omitempty"`
	Holders     []Pod  `json:"holders,omitempty"`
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

	Time      time.Time `json:"time,omitzero"`
	Node      string    `json:"node,omitempty"`
	Workload  *Workload `json:"workload,omitempty"`
	Container string    `json:"container,omitempty"`
	Restarts  int32     `json:"restarts,omitempty"`
	// Deleted is true when the Pod object is gone and only events remain.
	Deleted bool `json:"deleted,omitempty"`
	// Preemptor is a namespace/name, or a UID that could not be resolved.
	Preemptor string `json:"preemptor,omitempty"`

	// Resource is what ran short. Threshold and Available are for one that is not counted in bytes.
	Resource       string `json:"resource,omitempty"`
	ThresholdBytes *int64 `json:"thresholdBytes,omitempty"`
	AvailableBytes *int64 `json:"availableBytes,omitempty"`
	Threshold      *int64 `json:"threshold,omitempty"`
	Available      *int64 `json:"available,omitempty"`
	// UsageBytes is what the message names. UsageIsPartial says that other containers used more besides.
	UsageBytes     *int64 `json:"usageBytes,omitempty"`
	UsageIsPartial bool   `json:"usageIsPartial,omitempty"`
	RequestBytes   *int64 `json:"requestBytes,omitempty"`
	LimitBytes     *int64 `json:"limitBytes,omitempty"`
}
