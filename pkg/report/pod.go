package report

import "time"

// PodList is the answer of `pods`.
type PodList struct {
	TypeMeta
	Context
	Items []Pod `json:"items"`
	// Groups are given with --group-by, the most at risk first.
	GroupBy string          `json:"groupBy,omitempty"`
	Groups  []WorkloadGroup `json:"groups,omitempty"`
}

// Rule is the first key of the kubelet's order: the group that a pod falls in.
type Rule string

// The rules, in the order in which their pods are evicted.
const (
	NoStats       Rule = "no-stats"
	OverRequest   Rule = "over-request"
	WithinRequest Rule = "within-request"
)

// Pod is one pod's place in its node's queue.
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
	// NearTie is true when the kubelet may swap the pod with a neighbour.
	NearTie     bool `json:"nearTie,omitempty"`
	Terminating bool `json:"terminating,omitempty"`

	QOSClass      string `json:"qosClass,omitempty"`
	Priority      int32  `json:"priority"`
	PriorityClass string `json:"priorityClass,omitempty"`
	// Resource is the one that ranks the pod. Memory and disk have the sizes; inodes and pids have UsageCount.
	Resource     string    `json:"resource,omitempty"`
	UsageCount   *int64    `json:"usageCount,omitempty"`
	UsageBytes   *int64    `json:"usageBytes,omitempty"`
	RequestBytes *int64    `json:"requestBytes,omitempty"`
	OverageBytes *int64    `json:"overageBytes,omitempty"`
	Basis        Basis     `json:"basis,omitempty"`
	Workload     *Workload `json:"workload,omitempty"`
	// UsageIsPartial is true when a memory-backed volume was not measured. UsageBytes is then a lower bound, and the pod may be
	// evicted before its Rank. Exposure, Rule and OverageBytes are absent unless it is over its request even so.
	UsageIsPartial bool `json:"usageIsPartial,omitempty"`
	Sample
	// Turn is how much the node's pods can grow before this one is evicted; negative when it is due now.
	// It is absent for a shielded pod that whoever grew that much would overtake.
	Turn *int64 `json:"turn,omitempty"`
	// GrowthPerMinute is given during a watch, from the pod's last few samples. It is zero for mere drift.
	GrowthPerMinute *int64 `json:"growthPerMinute,omitempty"`
	// PeakBytes is the most memory that it used in the time that --since asks about.
	PeakBytes *int64 `json:"peakBytes,omitempty"`
	PeakBasis Basis  `json:"peakBasis,omitempty"`

	// PodDetail is given for one named pod.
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
	// PriorityUnknown is of a past pod whose PriorityClass is gone. Its Priority means nothing.
	PriorityUnknown Unranked = "priority-unknown"
)

// PodDetail explains one pod's place.
type PodDetail struct {
	// Reason and Message are the cluster's own words on a pod that is finished, unscheduled or waiting.
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
	// Behind is the pod just ahead in the queue, and DecidedBy the key that puts it there: rule, priority, overage or tie.
	Behind     *Ref   `json:"behind,omitempty"`
	DecidedBy  string `json:"decidedBy,omitempty"`
	BehindRule Rule   `json:"behindRule,omitempty"`

	Request *RequestOrigin `json:"request,omitempty"`
	Resize  *Resize        `json:"resize,omitempty"`
	// MinimumReclaim is how much of FreedAhead goes to the kubelet's minimum reclaim, and not to the pod's Turn.
	MinimumReclaim int64 `json:"minimumReclaim,omitempty"`
	// FreedAhead is what evicting the pods ahead of it frees.
	FreedAhead    int64          `json:"freedAhead,omitempty"`
	Fixes         []Fix          `json:"fixes,omitempty"`
	Limit         *OwnLimit      `json:"limit,omitempty"`
	StorageLimits []StorageLimit `json:"storageLimits,omitempty"`
	MemoryVolumes []MemoryVolume `json:"memoryVolumes,omitempty"`
	// ReachedBy is given for a shielded pod. SlackBytes is how far the node's pods are within their requests, together.
	ReachedBy  []Threat `json:"reachedBy,omitempty"`
	SlackBytes *int64   `json:"slackBytes,omitempty"`
	// Advice is about its workload's memory. Fixes has what of that moves the pod back in the queue.
	Advice *Advice `json:"advice,omitempty"`
	// StallPercent is the share of the last minute for which some task of the pod waited for memory.
	StallPercent *float64 `json:"stallPercent,omitempty"`
	// Death is given for a pod that was killed.
	Death *Death `json:"death,omitempty"`
	// LastKill is given for a living pod that has lately had a container killed.
	LastKill  *Death     `json:"lastKill,omitempty"`
	Recreated bool       `json:"recreated"`
	Aftermath Aftermath  `json:"aftermath,omitempty"`
	Growth    *PodGrowth `json:"growth,omitempty"`
	// Host is the pod's node, with its queue.
	Host *Node `json:"host,omitempty"`
}

// Aftermath is what follows a pod's eviction.
type Aftermath string

// The aftermaths.
const (
	AlreadyDeleted Aftermath = "already-deleted"
	NotRecreated   Aftermath = "not-recreated"
	Recreated      Aftermath = "recreated"
	// RecreatedInPlace means on the same node.
	RecreatedInPlace Aftermath = "recreated-in-place"
	// Retried means that a Job starts it from scratch, and counts a failure.
	Retried Aftermath = "retried"
	// UpToOwner means that its controller is none of the built-in ones.
	UpToOwner Aftermath = "up-to-owner"
)

// The keys that can decide between neighbours.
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
	// LimitBytes and GrantedLimitBytes are there when the memory limits change too.
	LimitBytes        int64 `json:"limitBytes,omitempty"`
	GrantedLimitBytes int64 `json:"grantedLimitBytes,omitempty"`
	// HoldsRoom is true when the scheduler already keeps other pods out of the difference.
	HoldsRoom bool `json:"holdsRoom"`
}

// Fix is a change to a pod that moves it back in the queue.
type Fix struct {
	// RequestBytes is the whole pod's. Container is the one that is raised most, to ContainerBytes.
	RequestBytes   *int64 `json:"requestBytes,omitempty"`
	Container      string `json:"container,omitempty"`
	ContainerBytes *int64 `json:"containerBytes,omitempty"`
	// Priority is that of PriorityClass, with which the pod would go after those that it Outranks.
	Priority      *int32 `json:"priority,omitempty"`
	PriorityClass string `json:"priorityClass,omitempty"`
	Outranks      []Ref  `json:"outranks,omitempty"`
	Command       string `json:"command,omitempty"`
	// Rank is the pod's rank after the change.
	Rank int `json:"rank"`
	// RaiseLimit is true when the request is above the pod's present limit.
	RaiseLimit bool `json:"raiseLimit,omitempty"`
}

// OwnLimit is the memory limit that a growing pod meets: its largest container's, or the whole pod's.
type OwnLimit struct {
	// Container is empty for a limit on the whole pod.
	Container  string `json:"container,omitempty"`
	LimitBytes int64  `json:"limitBytes"`
	RoomBytes  *int64 `json:"roomBytes,omitempty"`
	// ComesFirst is true when the pod, growing alone, is OOM-killed at the limit before it is evicted.
	ComesFirst *bool `json:"comesFirst,omitempty"`
	// AllocationsFail is true on Windows, where that happens in place of an OOM kill.
	AllocationsFail bool `json:"allocationsFail,omitempty"`

	// The OOM kill comes after growth of OOMRoomBytes at the least, and OOMRoomHighBytes at the most.
	OOMRoomBytes     *int64 `json:"oomRoomBytes,omitempty"`
	OOMRoomHighBytes *int64 `json:"oomRoomHighBytes,omitempty"`
	// CacheBytes is the most of the usage that may be page cache. Where it is absent, any of it may be.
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
	// AllocationsFail is what a Windows container meets at its limit.
	AllocationsFail Outcome = "AllocationsFail"
	// OverStorageLimit means that the pod is evicted for passing a storage limit of its own.
	OverStorageLimit Outcome = "StorageLimit"
	// NodeExhausted is NodeOutOfMemory for the other resources.
	NodeExhausted Outcome = "NodeExhausted"
	// NodeOutOfMemory means that evictions cannot make room, so the kernel chooses a victim.
	NodeOutOfMemory Outcome = "NodeOOM"
)

// PodGrowth says what follows if one pod grows.
type PodGrowth struct {
	By int64 `json:"by"`
	// Reached is less than By when the pod's own limit stops it.
	Reached int64 `json:"reached"`
	// Outcome is absent when the node's headroom is unknown, or when it turns on what the kernel can reclaim.
	Outcome Outcome `json:"outcome,omitempty"`
	// ReclaimMaySave is true when there is an OOM kill unless the kernel can drop or swap enough, and it may be able to.
	ReclaimMaySave bool `json:"reclaimMaySave,omitempty"`
	Rank           int  `json:"rank,omitempty"`
	// KernelMayWin is true when the growth is past the node's memory, so that it takes evictions in time to avoid an OOM kill.
	KernelMayWin bool `json:"kernelMayWin,omitempty"`
	// Evicted lists the pods that go, in order, this one among them if it goes too.
	Evicted []Ref `json:"evicted"`
}
