package report

import "time"

// PodList is the answer of `pods`.
type PodList struct {
	TypeMeta
	Context
	Items []Pod `json:"items"`
	// Nodes has the state of each node that runs one of the pods.
	Nodes []NodeState `json:"nodes,omitempty"`
	// Groups are given with --group-by, the most at risk first.
	GroupBy string          `json:"groupBy,omitempty"`
	Groups  []WorkloadGroup `json:"groups,omitempty"`
}

// NodeState is how far a node is from evicting, for the resource in question.
type NodeState struct {
	Name  string `json:"name"`
	State State  `json:"state"`
	// Headroom is the low end of a range. It is absent if it is unknown, or if the node has no threshold.
	Headroom *int64 `json:"headroom,omitempty"`
	Basis    Basis  `json:"basis,omitempty"`
}

// EvictionRisk sums up how likely a pod is to be evicted by its kubelet.
type EvictionRisk string

// The levels of risk.
const (
	// HighRisk is for a pod that is evicted before others, on a node that is tight or evicting, or that it fills within an hour.
	HighRisk EvictionRisk = "high"
	// MediumRisk is for a pod over its request on a node with headroom, or within its request but first on a tight node.
	MediumRisk EvictionRisk = "medium"
	LowRisk    EvictionRisk = "low"
	// NoRisk means that the kubelet never evicts the pod. The kernel may still kill it.
	NoRisk      EvictionRisk = "none"
	UnknownRisk EvictionRisk = "unknown"
)

// Rule is the group that a pod is in, which is the first sort key of the kubelet's eviction order.
type Rule string

// The rules, in the order in which their pods are evicted.
const (
	NoStats       Rule = "no-stats"
	OverRequest   Rule = "over-request"
	WithinRequest Rule = "within-request"
)

// Pod is one pod's position in the eviction order of its node.
type Pod struct {
	TypeMeta
	Metadata Metadata `json:"metadata"`
	Context

	Node  string `json:"node,omitempty"`
	Phase string `json:"phase,omitempty"`
	// Rank counts from 1 on each node, over the QueueLength pods that can be evicted.
	Rank        int      `json:"rank,omitempty"`
	QueueLength int      `json:"queueLength,omitempty"`
	Exempt      bool     `json:"exempt"`
	Exposure    Exposure `json:"exposure,omitempty"`
	// Unranked says why there is no rank.
	Unranked Unranked `json:"unranked,omitempty"`
	Rule     Rule     `json:"rule,omitempty"`
	// NearTie is true if the pod is so close to an adjacent rank that the kubelet may evict either pod first.
	NearTie     bool `json:"nearTie,omitempty"`
	Terminating bool `json:"terminating,omitempty"`

	QOSClass      string `json:"qosClass,omitempty"`
	Priority      int32  `json:"priority"`
	PriorityClass string `json:"priorityClass,omitempty"`
	// Resource is the resource by which the pod is ranked. Memory and disk use the fields in bytes. Inodes and pids use UsageCount.
	Resource     string    `json:"resource,omitempty"`
	UsageCount   *int64    `json:"usageCount,omitempty"`
	UsageBytes   *int64    `json:"usageBytes,omitempty"`
	RequestBytes *int64    `json:"requestBytes,omitempty"`
	OverageBytes *int64    `json:"overageBytes,omitempty"`
	Basis        Basis     `json:"basis,omitempty"`
	Workload     *Workload `json:"workload,omitempty"`
	// UsageIsPartial is true if a memory-backed volume was not measured. UsageBytes is then a lower bound, and the pod may be evicted
	// earlier than Rank says. Exposure, Rule and OverageBytes are then set only if the lower bound is already over the request.
	UsageIsPartial bool `json:"usageIsPartial,omitempty"`
	Sample
	// Turn is how much the usage of the node's pods can grow before this pod is evicted. It is negative if the pod would be evicted now.
	// It is absent for a pod within its request, if a pod that grew by that much would be evicted first.
	Turn *int64 `json:"turn,omitempty"`
	// GrowthPerMinute is set in watch mode, from the pod's last few samples. It is zero if the change is only noise.
	GrowthPerMinute *int64 `json:"growthPerMinute,omitempty"`
	// Behaviour is set in a report on a single pod that has samples. It is that of the pod's workload, with the pod's own rate.
	Behaviour
	// PeakBytes is the pod's own highest usage, in the period of --since or in its samples.
	PeakBytes *int64 `json:"peakBytes,omitempty"`
	PeakBasis Basis  `json:"peakBasis,omitempty"`

	// PodDetail is set only in a report on a single pod.
	*PodDetail
}

// Unranked is the reason for a pod having no rank.
type Unranked string

// The reasons for having no rank.
const (
	StaticPod        Unranked = "static"
	CriticalPriority Unranked = "critical"
	Finished         Unranked = "finished"
	Unscheduled      Unranked = "unscheduled"
	NoUsage          Unranked = "usage-unknown"
	// OtherPodsUnknown means that the other pods on the node could not be read.
	OtherPodsUnknown Unranked = "other-pods-unknown"
	NotApplicable    Unranked = "not-applicable"
	// PriorityUnknown is for a pod in the past whose PriorityClass no longer exists. Pod.Priority is then not valid.
	PriorityUnknown Unranked = "priority-unknown"
)

// PodDetail explains one pod's position in the eviction order.
type PodDetail struct {
	// Risk is set for a pod that runs on a node.
	Risk EvictionRisk `json:"risk,omitempty"`
	// Forecast says when a growing pod reaches its limit or fills its node. SecondsLeft is that time.
	Forecast    string `json:"forecast,omitempty"`
	ForecastID  string `json:"forecastId,omitempty"`
	SecondsLeft *int64 `json:"secondsLeft,omitempty"`
	// Reason and Message come from the status of a pod that is finished, unscheduled or waiting.
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
	// Behind is the pod that is evicted just before this pod.
	// DecidedBy is the sort key that orders the two: rule, priority, overage or tie.
	Behind     *Ref   `json:"behind,omitempty"`
	DecidedBy  string `json:"decidedBy,omitempty"`
	BehindRule Rule   `json:"behindRule,omitempty"`

	Request *RequestOrigin `json:"request,omitempty"`
	Resize  *Resize        `json:"resize,omitempty"`
	// MinimumReclaim is the part of FreedAhead that the kubelet's evictionMinimumReclaim uses up. That part does not add to Turn.
	MinimumReclaim int64 `json:"minimumReclaim,omitempty"`
	// FreedAhead is the amount that is freed by evicting all pods that rank before this pod.
	FreedAhead    int64          `json:"freedAhead,omitempty"`
	Fixes         []Fix          `json:"fixes,omitempty"`
	Limit         *OwnLimit      `json:"limit,omitempty"`
	StorageLimits []StorageLimit `json:"storageLimits,omitempty"`
	MemoryVolumes []MemoryVolume `json:"memoryVolumes,omitempty"`
	// ReachedBy lists what can still evict or kill a pod that is within its request.
	// SlackBytes is the sum of the unused requests of the node's pods.
	ReachedBy  []Threat `json:"reachedBy,omitempty"`
	SlackBytes *int64   `json:"slackBytes,omitempty"`
	// Advice holds the memory recommendations for the pod's workload. Fixes repeats those that give this pod a later eviction rank.
	Advice *Advice `json:"advice,omitempty"`
	// CacheBytes is the most of the pod's usage that may be page cache. It is set only if that is a large part of the usage.
	CacheBytes int64 `json:"cacheBytes,omitempty"`
	// StallPercent is the share of the last minute for which some task of the pod waited for memory.
	StallPercent *float64 `json:"stallPercent,omitempty"`
	// Death is set for a pod that was terminated, for example evicted or OOMKilled.
	Death *Death `json:"death,omitempty"`
	// LastKill is set for a running pod in which a container was recently killed.
	LastKill  *Death     `json:"lastKill,omitempty"`
	Recreated bool       `json:"recreated"`
	Aftermath Aftermath  `json:"aftermath,omitempty"`
	Growth    *PodGrowth `json:"growth,omitempty"`
	// History is the pod's usage over time, if there are samples.
	History *UsageTimeline `json:"history,omitempty"`
	// Host is the pod's node, with its eviction order.
	Host *Node `json:"host,omitempty"`
}

// Aftermath is what follows a pod's eviction.
type Aftermath string

// The values of Aftermath.
const (
	AlreadyDeleted Aftermath = "already-deleted"
	NotRecreated   Aftermath = "not-recreated"
	Recreated      Aftermath = "recreated"
	// RecreatedInPlace means that the new pod is created on the same node.
	RecreatedInPlace Aftermath = "recreated-in-place"
	// Retried means that a Job counts a failure, and starts a new pod from the beginning.
	Retried Aftermath = "retried"
	// UpToOwner means that the outcome is unknown, because the pod's controller is not built into Kubernetes.
	UpToOwner Aftermath = "up-to-owner"
)

// The values of PodDetail.DecidedBy.
const (
	ByRule     = "rule"
	ByPriority = "priority"
	ByOverage  = "overage"
	ByChance   = "tie"
)

// RequestOrigin says where a request comes from when it is not the plain sum over the containers.
type RequestOrigin struct {
	ContainersBytes int64 `json:"containersBytes"`
	SidecarsBytes   int64 `json:"sidecarsBytes,omitempty"`
	// SidecarsIgnored is true on kubelets before 1.34, which do not add sidecars up.
	SidecarsIgnored bool   `json:"sidecarsIgnored,omitempty"`
	InitContainer   string `json:"initContainer,omitempty"`
	PodLevel        bool   `json:"podLevel,omitempty"`
	// PodLevelIgnored is true when the pod sets spec.resources and its kubelet does not rank by it.
	PodLevelIgnored bool  `json:"podLevelIgnored,omitempty"`
	Resizing        bool  `json:"resizing,omitempty"`
	OverheadBytes   int64 `json:"overheadBytes,omitempty"`
}

// Resize is an in-place change to a pod's resources that is not in force yet.
type Resize struct {
	// State is Deferred, Infeasible, or Pending while the kubelet has not answered.
	// Once granted it is InProgress, or Error if the kubelet cannot apply it.
	State   string    `json:"state"`
	Message string    `json:"message,omitempty"`
	Since   time.Time `json:"since,omitzero"`

	RequestBytes      int64 `json:"requestBytes"`
	GrantedBytes      int64 `json:"grantedBytes"`
	RequestMillicores int64 `json:"requestMillicores"`
	GrantedMillicores int64 `json:"grantedMillicores"`
	// LimitBytes and GrantedLimitBytes are set if the resize also changes the memory limits.
	LimitBytes        int64 `json:"limitBytes,omitempty"`
	GrantedLimitBytes int64 `json:"grantedLimitBytes,omitempty"`
	// HoldsRoom is true if the scheduler already reserves the difference between the requested and the granted resources.
	HoldsRoom bool `json:"holdsRoom"`
}

// Fix is a change to a pod that gives it a later eviction rank.
type Fix struct {
	// RequestBytes is the new request of the whole pod. Container names the container whose request rises most, to ContainerBytes.
	RequestBytes   *int64 `json:"requestBytes,omitempty"`
	Container      string `json:"container,omitempty"`
	ContainerBytes *int64 `json:"containerBytes,omitempty"`
	// Priority is the value of PriorityClass. With this class, the pod would be evicted after the pods in Outranks.
	Priority      *int32 `json:"priority,omitempty"`
	PriorityClass string `json:"priorityClass,omitempty"`
	Outranks      []Ref  `json:"outranks,omitempty"`
	Command       string `json:"command,omitempty"`
	// Rank is the pod's rank after the change.
	Rank int `json:"rank"`
	// RaiseLimit is true when the request is above the pod's present limit.
	RaiseLimit bool `json:"raiseLimit,omitempty"`
}

// OwnLimit is the memory limit that a growing pod would reach: the limit of its largest container, or of the whole pod.
type OwnLimit struct {
	// Container is empty for a limit on the whole pod.
	Container  string `json:"container,omitempty"`
	LimitBytes int64  `json:"limitBytes"`
	RoomBytes  *int64 `json:"roomBytes,omitempty"`
	// ComesFirst is true if the pod is OOMKilled at its limit before it is evicted, assuming that no other pod grows.
	ComesFirst *bool `json:"comesFirst,omitempty"`
	// AllocationsFail is true on Windows, where allocations over the limit fail and there is no OOM kill.
	AllocationsFail bool `json:"allocationsFail,omitempty"`

	// The OOM kill comes after growth of OOMRoomBytes at the least, and OOMRoomHighBytes at the most.
	OOMRoomBytes     *int64 `json:"oomRoomBytes,omitempty"`
	OOMRoomHighBytes *int64 `json:"oomRoomHighBytes,omitempty"`
	// CacheBytes is an upper bound on the page cache within the usage. If it is absent, all of the usage may be page cache.
	CacheBytes *int64 `json:"cacheBytes,omitempty"`
	// TmpfsBytes is the part of the usage that is known to be in memory-backed volumes.
	TmpfsBytes    int64 `json:"tmpfsBytes,omitempty"`
	SwapBytes     int64 `json:"swapBytes,omitempty"`
	SwapFreeBytes int64 `json:"swapFreeBytes,omitempty"`
}

// MemoryVolume is a memory-backed emptyDir with a size limit. Writes past that fail, and nothing is evicted.
type MemoryVolume struct {
	Name       string `json:"name"`
	LimitBytes int64  `json:"limitBytes"`
	UsageBytes *int64 `json:"usageBytes,omitempty"`
}

// StorageLimit is a limit past which the kubelet evicts the pod at once.
type StorageLimit struct {
	// Kind is emptyDir, pod or container.
	Kind       string `json:"kind"`
	Name       string `json:"name,omitempty"`
	LimitBytes int64  `json:"limitBytes"`
	RoomBytes  *int64 `json:"roomBytes,omitempty"`
}

// Outcome is what becomes of a pod that grows.
type Outcome string

// The outcomes of growth.
const (
	Survives  Outcome = "Survives"
	Evicted   Outcome = "Evicted"
	OOMKilled Outcome = "OOMKilled"
	// AllocationsFail means that a Windows container reaches its limit, so that its allocations fail.
	AllocationsFail Outcome = "AllocationsFail"
	// OverStorageLimit means that the pod is evicted for passing a storage limit of its own.
	OverStorageLimit Outcome = "StorageLimit"
	// NodeExhausted means that evictions cannot free enough disk, inodes or pids.
	NodeExhausted Outcome = "NodeExhausted"
	// NodeOutOfMemory means that evictions cannot free enough memory, so the kernel's OOM killer acts.
	NodeOutOfMemory Outcome = "NodeOOM"
)

// PodGrowth says what follows if one pod grows.
type PodGrowth struct {
	By int64 `json:"by"`
	// Reached is less than By when the pod's own limit stops it.
	Reached int64 `json:"reached"`
	// Outcome is absent if the node's headroom is unknown, or if the outcome depends on how much the kernel can reclaim.
	Outcome Outcome `json:"outcome,omitempty"`
	// ReclaimMaySave is true if dropping page cache or swapping may prevent an OOM kill that would otherwise happen.
	ReclaimMaySave bool `json:"reclaimMaySave,omitempty"`
	Rank           int  `json:"rank,omitempty"`
	// KernelMayWin is true if the growth exceeds the node's free memory.
	// There is then an OOM kill, unless the kubelet evicts fast enough.
	KernelMayWin bool `json:"kernelMayWin,omitempty"`
	// Evicted lists the evicted pods in order. It can include the growing pod.
	Evicted []Ref `json:"evicted"`
}
