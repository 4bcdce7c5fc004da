package report

import (
	"cmp"
	"time"
)

// State sums up a node.
type State string

// The states, worst first.
const (
	// Unknown means that there are no usable figures.
	Unknown State = "unknown"
	// Evicting means that a threshold is crossed now.
	Evicting State = "evicting"
	// Tight means that the headroom is, or may be, under the warning level.
	Tight State = "tight"
	// NoEviction means that there is no threshold, so the kernel acts and the kubelet does not.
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
	// NotApplicable counts nodes that have no kubelet rules. They are in no other count but Nodes.
	NotApplicable int `json:"notApplicable,omitempty"`
	// Silent counts the nodes with a KubeletError, whatever their state.
	Silent int `json:"silent,omitempty"`
	// NotReached counts those among them whose KubeletCause lies on the way to the kubelet.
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
	// LeastHeadroom is the smallest among the nodes that have one, in the unit of the resource asked about.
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
	// KubeletError is set when the kubelet of a node that still reports could not be read. KubeletCause says why.
	KubeletError string       `json:"kubeletError,omitempty"`
	KubeletCause KubeletCause `json:"kubeletCause,omitempty"`
	// Unread says which failed reads leave the headroom an estimate or unknown. Any of them fails --fail-below.
	Unread []string `json:"unread,omitempty"`

	// HeadroomBytes is the smallest distance to a memory threshold, negative once it is crossed.
	HeadroomBytes *int64 `json:"headroomBytes,omitempty"`
	// HeadroomLowBytes is set when only a range is known. HeadroomBytes is then its high end.
	HeadroomLowBytes *int64 `json:"headroomLowBytes,omitempty"`
	// OOMHeadroomBytes is the distance to the kernel's OOM killer, always an estimate.
	OOMHeadroomBytes *int64 `json:"oomHeadroomBytes,omitempty"`
	// OOMHeadroomHighBytes is that distance if all that may be page cache is dropped and the swap fills.
	OOMHeadroomHighBytes *int64 `json:"oomHeadroomHighBytes,omitempty"`
	// OOMVictim is the pod that the kernel would likely kill, given for a node with no memory threshold.
	OOMVictim *Ref `json:"oomVictim,omitempty"`
	// OOMComesFirst says why the kernel would act before the kubelet, on a node with a memory threshold.
	OOMComesFirst OOMCause `json:"oomComesFirst,omitempty"`
	// ThresholdBasis is measured when the thresholds were read from the kubelet.
	ThresholdBasis Basis `json:"thresholdBasis,omitempty"`
	// Resource is the one asked about. LimitedBy, Basis, FirstToGo, Growth and Queue follow it.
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
	// Trend is given during a watch.
	Trend *Trend `json:"trend,omitempty"`
	// These are given with --since. Evictions is absent when the store could not have shown one.
	Lowest    *Lowest   `json:"lowest,omitempty"`
	Evictions *int      `json:"evictions,omitempty"`
	History   *Timeline `json:"history,omitempty"`
	// Gone is true of a node that only the store still has. It is in no tally and fails no gate.
	Gone bool `json:"gone,omitempty"`
	// Queue is given for one named node.
	Queue []Pod `json:"queue,omitempty"`
}

// OOMCause is why the kernel's OOM killer is nearer than the kubelet's threshold.
type OOMCause string

// The causes.
const (
	// HugepagesCountedFree means that the kubelet takes hugepages for memory that pods could use.
	HugepagesCountedFree OOMCause = "hugepages"
	// OnlySoftThreshold means that nothing guards the pods' cgroup, as only a hard threshold is copied there.
	OnlySoftThreshold OOMCause = "soft-threshold"
	// PodsCgroupUnguarded means that the kubelet does not watch the pods' cgroup, although it has a hard threshold.
	PodsCgroupUnguarded OOMCause = "pods-cgroup"
)

// Gauge is a node's headroom on one resource: in bytes for memory and disk, as a count for inodes and pids.
type Gauge struct {
	Name  string `json:"name"`
	State State  `json:"state"`
	// Headroom is the distance to the nearest threshold, and Left that to the end of the resource.
	Headroom    *int64 `json:"headroom,omitempty"`
	HeadroomLow *int64 `json:"headroomLow,omitempty"`
	Left        *int64 `json:"left,omitempty"`
	LimitedBy   string `json:"limitedBy,omitempty"`
	Capacity    int64  `json:"capacity,omitempty"`
	// Warn is the headroom under which the resource is tight.
	Warn int64 `json:"warn,omitempty"`
	// UnderPressure is true when the node reports pressure on the resource, and no fresh, measured figure says how much is left.
	UnderPressure bool `json:"underPressure,omitempty"`
	// NoThreshold is true when the kubelet is known never to evict for this resource.
	NoThreshold bool `json:"noThreshold,omitempty"`
	// Available is the level of the limiting signal, and HardThreshold is its hard threshold: 0 when it has none.
	Available     *int64 `json:"available,omitempty"`
	HardThreshold *int64 `json:"hardThreshold,omitempty"`
}

// Short reports whether the resource is tight or evicting.
func (g Gauge) Short() bool { return g.State == Tight || g.State == Evicting }

// Room returns the least that may be left before something takes a pod, or nil when that is unknown.
// For memory that can be the kernel, ahead of the kubelet.
func (g Gauge) Room() *int64 {
	room := cmp.Or(g.HeadroomLow, g.Headroom, g.Left)
	if g.Name == "memory" && g.Left != nil && *g.Left < *room {
		return g.Left
	}
	return room
}

// Focus returns the gauge of the resource that was asked about.
func (n *Node) Focus() Gauge {
	for _, g := range n.Resources {
		if g.Name == n.Resource {
			return g
		}
	}
	return Gauge{State: Unknown}
}

// Limiting returns the threshold that sets the headroom on the resource that was asked about, or nil.
func (n *Node) Limiting() *Signal {
	return n.signalThat(func(s *Signal) bool { return s.Limiting })
}

// Acting returns the threshold that evicts first on the resource that was asked about, or nil.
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
	Kind      string `json:"kind"`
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
	// Origin is configz, flag, summary, cgroup, allocatable, or the name of a provider's formula.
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
	// UnexplainedBytes is what the fields above leave open of capacity less allocatable.
	UnexplainedBytes int64 `json:"unexplainedBytes,omitempty"`
	// Formula names the profile of `size` that gives this reservation to the Ki.
	Formula string `json:"formula,omitempty"`

	// AvailableBytes is the signal memory.available.
	AvailableBytes *int64 `json:"availableBytes,omitempty"`
	// CommitMemory is true when that signal measures Windows' commit memory and not the working set.
	CommitMemory   bool   `json:"commitMemory,omitempty"`
	UsageBytes     *int64 `json:"usageBytes,omitempty"`
	PodsUsageBytes *int64 `json:"podsUsageBytes,omitempty"`
	RequestsBytes  *int64 `json:"requestsBytes,omitempty"`
	// UnusedBytes is the capacity less the usage, and EvictsAtBytes the usage at which growing pods start evictions.
	UnusedBytes   *int64 `json:"unusedBytes,omitempty"`
	EvictsAtBytes *int64 `json:"evictsAtBytes,omitempty"`
	// TopPercent is what kubectl top shows: the whole node's usage as a share of allocatable.
	TopPercent *int64 `json:"topPercent,omitempty"`
	// Parts add up to UsageBytes.
	Parts []MemoryPart `json:"parts,omitempty"`

	// CacheBytes is the most of UsageBytes that may be page cache.
	CacheBytes    *int64 `json:"cacheBytes,omitempty"`
	SwapBytes     int64  `json:"swapBytes,omitempty"`
	SwapFreeBytes int64  `json:"swapFreeBytes,omitempty"`
	// StallPercent is the share of the last minute for which some task waited for memory.
	StallPercent *float64 `json:"stallPercent,omitempty"`
	// MostStalled is the pod that waited longest, if any did for 1% of that minute.
	MostStalled *Ref `json:"mostStalled,omitempty"`
}

// MemoryPart is a share of a node's usage.
type MemoryPart struct {
	// Name is pods, kubelet, runtime or system; or used, when the usage cannot be split.
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`
}

// Trend is where a node's headroom is heading. Only Headroom is given while that is flat, noisy or too short to tell.
type Trend struct {
	// Headroom holds the latest samples, oldest first.
	Headroom  []int64 `json:"headroom"`
	PerMinute *int64  `json:"perMinute,omitempty"`
	// SecondsLeft is an estimate of the time until the kubelet evicts or, with no threshold, the resource runs out.
	SecondsLeft *int64 `json:"secondsLeft,omitempty"`
	Fastest     *Ref   `json:"fastest,omitempty"`
	// Rough is true when the rate rests on three samples or, just after a death or a jump, on the pod that is still growing.
	// It is also true of a forecast that is being counted down, as the node's figures have stopped.
	Rough bool `json:"rough,omitempty"`
	// Imminent is true when ten minutes or less are left.
	Imminent bool `json:"imminent,omitempty"`
}

// NodeGrowth says what follows if the pods on a node grow.
type NodeGrowth struct {
	By      int64 `json:"by"`
	Evicted []Ref `json:"evicted"`
	// GrowerGoes is true when whoever grew is evicted after those, as it has then overtaken the pods within their request.
	GrowerGoes bool `json:"growerGoes,omitempty"`
	// HeadroomAfter is what is left after the growth and the evictions.
	HeadroomAfter *int64 `json:"headroomAfter,omitempty"`
	// Exhausted is true when evictions cannot make room. For memory, the kernel's OOM killer then acts.
	Exhausted bool `json:"exhausted,omitempty"`
	// ReclaimMaySave is true when page cache and swap may yet make that room.
	ReclaimMaySave bool `json:"reclaimMaySave,omitempty"`
}
