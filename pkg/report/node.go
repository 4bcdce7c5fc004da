package report

import (
	"cmp"
	"time"
)

// State is the overall eviction status of a node.
type State string

// The states, worst first.
const (
	// Unknown means that there are no usable metrics.
	Unknown State = "unknown"
	// Evicting means that a threshold is crossed now.
	Evicting State = "evicting"
	// Tight means that the headroom is, or may be, under the warning level.
	Tight State = "tight"
	// NoEviction means that no threshold is set, so the kernel's OOM killer acts instead of the kubelet.
	NoEviction State = "no-eviction"
	OK         State = "ok"
)

// States returns every state, worst first.
func States() []State { return []State{Unknown, Evicting, Tight, NoEviction, OK} }

// NodeList is the answer of `nodes`.
type NodeList struct {
	TypeMeta
	Context
	Items []Node `json:"items"`
	// Tally counts every node that the selector matched, also those that --state or --top left out.
	Tally Tally `json:"tally"`
	// Below names the nodes that fail --fail-below.
	Below []string `json:"below,omitempty"`
	// GroupBy is the label of --group-by, and Groups has an entry for each of its values.
	GroupBy string  `json:"groupBy,omitempty"`
	Groups  []Group `json:"groups,omitempty"`
}

// Tally counts nodes by state.
type Tally struct {
	Nodes      int `json:"nodes"`
	Unknown    int `json:"unknown"`
	Evicting   int `json:"evicting"`
	Tight      int `json:"tight"`
	NoEviction int `json:"noEviction"`
	OK         int `json:"ok"`
	// OKButImminent counts the OK nodes that a watch expects to evict within minutes.
	OKButImminent int `json:"okButImminent,omitempty"`
	// NotApplicable counts the nodes to which kubelet eviction does not apply. Of the other counts, only Nodes includes them.
	NotApplicable int `json:"notApplicable,omitempty"`
	// Silent counts the nodes with a KubeletError, whatever their state.
	Silent int `json:"silent,omitempty"`
	// NotReached counts the Silent nodes whose request failed before it reached the kubelet: see KubeletCause.OnTheWay.
	NotReached int `json:"notReached,omitempty"`
	// Worst names the node that sorts first.
	Worst string `json:"worst,omitempty"`
}

// Group is the nodes that share a value of a label.
type Group struct {
	// Value is empty for the nodes without the label.
	Value string `json:"value"`
	State State  `json:"state"`
	Tally Tally  `json:"tally"`
	// LeastHeadroom is the smallest known headroom in the group, in the unit of the selected resource.
	LeastHeadroom *int64 `json:"leastHeadroom,omitempty"`
	Basis         Basis  `json:"basis,omitempty"`
}

// Node says how far one node is from evicting.
type Node struct {
	TypeMeta
	Metadata Metadata `json:"metadata"`
	Context

	State State `json:"state"`
	// Reason says why the state is unknown, and ReasonID is the id of that message.
	Reason   string `json:"reason,omitempty"`
	ReasonID string `json:"reasonId,omitempty"`
	// NotApplicable names the service, such as Fargate, on which the kubelet's rules do not apply.
	NotApplicable string `json:"notApplicable,omitempty"`
	// KubeletError is set if the node still updates its status, but its kubelet could not be read. KubeletCause says why.
	KubeletError string       `json:"kubeletError,omitempty"`
	KubeletCause KubeletCause `json:"kubeletCause,omitempty"`
	// Unread lists the failed reads because of which the headroom is estimated or unknown. Any entry fails --fail-below.
	Unread []string `json:"unread,omitempty"`

	// HeadroomBytes is the smallest distance to a memory threshold, negative once it is crossed.
	HeadroomBytes *int64 `json:"headroomBytes,omitempty"`
	// HeadroomLowBytes is set when only a range is known. HeadroomBytes is then its high end.
	HeadroomLowBytes *int64 `json:"headroomLowBytes,omitempty"`
	// OOMHeadroomBytes is how much usage can grow before the kernel's OOM killer acts. It is always an estimate.
	OOMHeadroomBytes *int64 `json:"oomHeadroomBytes,omitempty"`
	// OOMHeadroomHighBytes is the upper bound of OOMHeadroomBytes. It assumes that all page cache is dropped and all swap is used.
	OOMHeadroomHighBytes *int64 `json:"oomHeadroomHighBytes,omitempty"`
	// OOMVictim is the pod that the kernel would likely kill, given for a node with no memory threshold.
	OOMVictim *Ref `json:"oomVictim,omitempty"`
	// OOMComesFirst says why the kernel would act before the kubelet, on a node with a memory threshold.
	OOMComesFirst OOMCause `json:"oomComesFirst,omitempty"`
	// ThresholdBasis is measured when the thresholds were read from the kubelet.
	ThresholdBasis Basis `json:"thresholdBasis,omitempty"`
	// Resource is the selected resource. LimitedBy, Basis, FirstToGo, Growth and Queue refer to this resource.
	Resource          string   `json:"resource"`
	Resources         []Gauge  `json:"resources"`
	LimitedBy         string   `json:"limitedBy,omitempty"`
	Basis             Basis    `json:"basis,omitempty"`
	Signals           []Signal `json:"signals"`
	FirstToGo         *Ref     `json:"firstToGo,omitempty"`
	FirstToGoExposure Exposure `json:"firstToGoExposure,omitempty"`
	// QueueLength counts the pods that have a rank. It is absent when they could not be ranked.
	QueueLength *int `json:"queueLength,omitempty"`
	Sample

	// Ready is absent when the Node could not be read.
	Ready          *bool      `json:"ready,omitempty"`
	Cordoned       bool       `json:"cordoned,omitempty"`
	Pressure       []Pressure `json:"pressure,omitempty"`
	KubeletVersion string     `json:"kubeletVersion,omitempty"`
	Memory         NodeMemory `json:"memory"`

	Growth *NodeGrowth `json:"growth,omitempty"`
	// Forecast names a growing pod that fills the node, and SecondsLeft is the time until then. They need a snapshot with samples.
	Forecast    string `json:"forecast,omitempty"`
	ForecastID  string `json:"forecastId,omitempty"`
	SecondsLeft *int64 `json:"secondsLeft,omitempty"`
	// Trend is set in watch mode.
	Trend *Trend `json:"trend,omitempty"`
	// Lowest, Evictions and History are set with --since. Evictions is absent if Prometheus has no metric that would show an eviction.
	Lowest    *Lowest   `json:"lowest,omitempty"`
	Evictions *int      `json:"evictions,omitempty"`
	History   *Timeline `json:"history,omitempty"`
	// Gone is true for a deleted node that only Prometheus still knows. The node is not counted in Tally, and fails no CI check.
	Gone bool `json:"gone,omitempty"`
	// Queue lists the node's pods in eviction order. It is set only in a report on a single node.
	Queue []Pod `json:"queue,omitempty"`
}

// OOMCause is the reason why the kernel's OOM killer would act before the kubelet's threshold is reached.
type OOMCause string

// The causes.
const (
	// HugepagesCountedFree means that the kubelet counts hugepages as memory that pods could use.
	HugepagesCountedFree OOMCause = "hugepages"
	// OnlySoftThreshold means that the pods cgroup has no threshold, because the kubelet copies only a hard threshold to it.
	OnlySoftThreshold OOMCause = "soft-threshold"
	// PodsCgroupUnguarded means that the kubelet does not watch the pods' cgroup, although it has a hard threshold.
	PodsCgroupUnguarded OOMCause = "pods-cgroup"
)

// Gauge is a node's headroom on one resource: in bytes for memory and disk, as a count for inodes and pids.
type Gauge struct {
	Name  string `json:"name"`
	State State  `json:"state"`
	// Headroom is the distance to the nearest threshold. Left is the amount that remains before the resource is exhausted.
	Headroom    *int64 `json:"headroom,omitempty"`
	HeadroomLow *int64 `json:"headroomLow,omitempty"`
	Left        *int64 `json:"left,omitempty"`
	LimitedBy   string `json:"limitedBy,omitempty"`
	Capacity    int64  `json:"capacity,omitempty"`
	// Warn is the headroom under which the resource is tight.
	Warn int64 `json:"warn,omitempty"`
	// FirstToGo is the pod that is evicted first for this resource. It is set only if the resource is tight or evicting.
	FirstToGo *Ref `json:"firstToGo,omitempty"`
	// UnderPressure is true if the node reports pressure on the resource, and no recent measurement shows how much is left.
	UnderPressure bool `json:"underPressure,omitempty"`
	// NoThreshold is true when the kubelet is known never to evict for this resource.
	NoThreshold bool `json:"noThreshold,omitempty"`
	// Available is the level of the limiting signal, and HardThreshold is its hard threshold: 0 when it has none.
	Available     *int64 `json:"available,omitempty"`
	HardThreshold *int64 `json:"hardThreshold,omitempty"`
}

// Short reports whether the resource's state is tight or evicting.
func (g Gauge) Short() bool { return g.State == Tight || g.State == Evicting }

// Room returns the lowest estimate of how much usage can grow before a pod is evicted or OOMKilled, or nil if that is unknown.
func (g Gauge) Room() *int64 {
	room := cmp.Or(g.HeadroomLow, g.Headroom, g.Left)
	if g.Name == "memory" && g.Left != nil && *g.Left < *room {
		return g.Left
	}
	return room
}

// Focus returns the gauge of the selected resource.
func (n *Node) Focus() Gauge {
	for _, g := range n.Resources {
		if g.Name == n.Resource {
			return g
		}
	}
	return Gauge{State: Unknown}
}

// Limiting returns the threshold that determines the headroom on the selected resource, or nil.
func (n *Node) Limiting() *Signal {
	return n.signalThat(func(s *Signal) bool { return s.Limiting })
}

// Acting returns the threshold that triggers the first eviction on the selected resource, or nil.
func (n *Node) Acting() *Signal {
	return n.signalThat(func(s *Signal) bool { return s.ActsFirst })
}

func (n *Node) signalThat(is func(*Signal) bool) *Signal {
	for i := range n.Signals {
		if signal := &n.Signals[i]; is(signal) && signal.Resource == n.Resource {
			return signal
		}
	}
	return nil
}

// Signal is one threshold and the distance to it.
type Signal struct {
	// Name is the kubelet's, such as memory.available.
	Name     string `json:"name"`
	Resource string `json:"resource"`
	// Kind is hard or soft.
	Kind string `json:"kind"`
	// Capacity is what Available would be with no usage. It is zero if that is unknown.
	Capacity  int64  `json:"capacity,omitempty"`
	Available *int64 `json:"available,omitempty"`
	Threshold *int64 `json:"threshold,omitempty"`
	Headroom  *int64 `json:"headroom,omitempty"`
	// HeadroomLow is set when only a range is known. Headroom is then its high end.
	HeadroomLow *int64 `json:"headroomLow,omitempty"`
	// Setting is the threshold as it is configured, such as 5%.
	Setting        string `json:"setting,omitempty"`
	GraceSeconds   int64  `json:"graceSeconds,omitempty"`
	MinimumReclaim int64  `json:"minimumReclaim,omitempty"`
	// Implicit marks the kubelet's own copy of the hard memory threshold, which /configz does not show.
	Implicit bool `json:"implicit,omitempty"`
	// Origin says where the threshold was found: configz, flag, summary, cgroup, allocatable, or the name of a provider's formula.
	Origin string `json:"origin,omitempty"`
	// Limiting marks the threshold that sets the headroom on its resource.
	Limiting bool `json:"limiting,omitempty"`
	// ActsFirst marks the threshold on each resource that evicts first: a hard one that is crossed, or else the nearest.
	ActsFirst bool `json:"actsFirst,omitempty"`
	// Shadowed is true when a nearer threshold has the same name and kind.
	Shadowed bool `json:"shadowed,omitempty"`
}

// The kinds of threshold.
const (
	Hard = "hard"
	Soft = "soft"
)

// Pressure is a pressure condition that is True.
type Pressure struct {
	// Condition is MemoryPressure, DiskPressure or PIDPressure.
	Condition string    `json:"condition"`
	Since     time.Time `json:"since,omitzero"`
	// LingersSeconds is how long the condition stays after the last threshold has cleared.
	LingersSeconds int64 `json:"lingersSeconds,omitempty"`
}

// NodeMemory says how a node's memory is set aside and used.
type NodeMemory struct {
	CapacityBytes       *int64 `json:"capacityBytes,omitempty"`
	KubeReservedBytes   *int64 `json:"kubeReservedBytes,omitempty"`
	SystemReservedBytes *int64 `json:"systemReservedBytes,omitempty"`
	// EvictionHardBytes is 0 when the node is known to have no hard memory threshold.
	EvictionHardBytes *int64 `json:"evictionHardBytes,omitempty"`
	HugepagesBytes    *int64 `json:"hugepagesBytes,omitempty"`
	AllocatableBytes  *int64 `json:"allocatableBytes,omitempty"`
	// UnexplainedBytes is the part of capacity minus allocatable that the fields above do not explain.
	UnexplainedBytes int64 `json:"unexplainedBytes,omitempty"`
	// Formula names the provider profile, as listed by `size`, that gives exactly this reservation.
	Formula string `json:"formula,omitempty"`

	// AvailableBytes is the signal memory.available.
	AvailableBytes *int64 `json:"availableBytes,omitempty"`
	// CommitMemory is true when that signal measures Windows' commit memory and not the working set.
	CommitMemory   bool   `json:"commitMemory,omitempty"`
	UsageBytes     *int64 `json:"usageBytes,omitempty"`
	PodsUsageBytes *int64 `json:"podsUsageBytes,omitempty"`
	RequestsBytes  *int64 `json:"requestsBytes,omitempty"`
	// UnusedBytes is capacity minus usage. EvictsAtBytes is the usage at which the kubelet starts to evict, if the growth is in pods.
	UnusedBytes   *int64 `json:"unusedBytes,omitempty"`
	EvictsAtBytes *int64 `json:"evictsAtBytes,omitempty"`
	// TopPercent is what kubectl top shows: the whole node's usage as a share of allocatable.
	TopPercent *int64 `json:"topPercent,omitempty"`
	// Parts add up to UsageBytes.
	Parts []MemoryPart `json:"parts,omitempty"`

	// CacheBytes is an upper bound on the page cache within UsageBytes.
	CacheBytes    *int64 `json:"cacheBytes,omitempty"`
	SwapBytes     int64  `json:"swapBytes,omitempty"`
	SwapFreeBytes int64  `json:"swapFreeBytes,omitempty"`
	// StallPercent is the share of the last minute for which some task waited for memory.
	StallPercent *float64 `json:"stallPercent,omitempty"`
	// MostStalled is the pod that waited longest for memory, if any pod waited for at least 1% of the last minute.
	MostStalled *Ref `json:"mostStalled,omitempty"`
}

// MemoryPart is a share of a node's usage.
type MemoryPart struct {
	// Name is "pods", "kubelet", "runtime" or "system". It is "used" if the usage cannot be split.
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`
}

// Trend is the recent change in a node's headroom. Only Headroom is set if the samples are flat, noisy or too few.
type Trend struct {
	// Headroom holds the latest samples, oldest first.
	Headroom  []int64 `json:"headroom"`
	PerMinute *int64  `json:"perMinute,omitempty"`
	// SecondsLeft is an estimate of the time until the kubelet evicts or, with no threshold, the resource runs out.
	SecondsLeft *int64 `json:"secondsLeft,omitempty"`
	Fastest     *Ref   `json:"fastest,omitempty"`
	// Resource is the resource that the rate and the time are about. It is disk if the disk runs out before the memory does.
	Resource string `json:"resource,omitempty"`
	// Rough is true if the forecast is less reliable. Either it is based on only three samples, or the node's metrics have stopped and the
	// last forecast is being counted down.
	Rough bool `json:"rough,omitempty"`
	// Imminent is true when ten minutes or less are left. For a rise that may be a start-up or a first cycle, that is two minutes.
	Imminent bool `json:"imminent,omitempty"`
}

// NodeGrowth says what follows if the pods on a node grow.
type NodeGrowth struct {
	By      int64 `json:"by"`
	Evicted []Ref `json:"evicted"`
	// GrowerGoes is true if the growing pod itself is evicted after the pods in Evicted.
	// It is then over its request, so it ranks before the pods that are within their request.
	GrowerGoes bool `json:"growerGoes,omitempty"`
	// HeadroomAfter is what is left after the growth and the evictions.
	HeadroomAfter *int64 `json:"headroomAfter,omitempty"`
	// Exhausted is true if evictions cannot free enough. For memory, the kernel's OOM killer then acts.
	Exhausted bool `json:"exhausted,omitempty"`
	// ReclaimMaySave is true if dropping page cache or swapping may still free enough memory.
	ReclaimMaySave bool `json:"reclaimMaySave,omitempty"`
}
