// Package snapshot holds the facts about a cluster at one instant.
// Its types are the allow-list: what has no field here is never kept.
package snapshot

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// The most that is read, from a cluster or a file. Kubernetes supports 5,000 nodes and 150,000 pods.
const (
	MaxNodes      = 50_000
	MaxPods       = 600_000
	MaxContainers = 2_000_000
)

// The most that is read from a file: of text, of text about one object, and of values.
const (
	MaxFileBytes   = units.Gi
	MaxRecordBytes = 8 * units.Mi
	MaxValues      = 60_000_000
)

// Snapshot is what was read from a cluster, and what could not be.
type Snapshot struct {
	// TakenAt is "now" for every answer. It comes from the API server's clock, not the user's.
	TakenAt time.Time `json:"takenAt"`
	// Cluster is the name of the kubeconfig context that was read, if there was one.
	Cluster string `json:"cluster,omitempty"`
	// Dump is nil unless the facts came from a dump. TakenAt is then the latest time found in it, and so a lower bound.
	Dump *Dump `json:"dump,omitzero"`
	// Prometheus is nil unless one was asked.
	Prometheus *PrometheusServer `json:"store,omitzero"`
	// Excerpt is nil unless only a part of a large cluster was read, to advise on it.
	Excerpt *Excerpt `json:"-"`
	// Access belongs to one run on one machine, and is not saved.
	Access Access `json:"-"`
	// Namespace was the default namespace when the snapshot was taken.
	Namespace string `json:"namespace,omitempty"`
	// ServerVersion is the control plane's. It also stands in for that of a kubelet whose Node could not be read.
	ServerVersion string    `json:"serverVersion,omitempty"`
	Failures      []Failure `json:"failures,omitempty"`
	Nodes         []*Node   `json:"nodes,omitempty"`
	Pods          []*Pod    `json:"pods,omitempty"`
	// PodsOnlyOn is nil unless the pods of the other nodes were left unread, as one answer had no need of them.
	PodsOnlyOn *[]string `json:"-"`
	// Policies is nil when they were not read.
	Policies *Policies `json:"policies,omitzero"`
	// History is nil when events were not read.
	History *History `json:"history,omitzero"`
	// TerminationHistory is nil unless a store was asked about deaths.
	TerminationHistory *TerminationHistory `json:"-"`
}

// Excerpt says which part of a cluster a snapshot has.
type Excerpt struct {
	// Namespace is the one whose policies were read. Whole are its workloads of which every pod is there.
	Namespace string
	Whole     sets.Set[Subject]
}

// Access is how a run came by its snapshot, in the words of a command line.
type Access struct {
	// Replay is true when it came from a file.
	Replay bool
	// Pasted is true when it was read from a text, and so holds only what that shows.
	Pasted bool
	// Flags are those that the user gave to choose the cluster or the file. They hold no credential.
	Flags []string
	// PrometheusFlags are those that chose a store, which kubectl does not take. They hold no credential either.
	PrometheusFlags []string
	HasPrometheus   bool
	// Defaults are the flags that spell out what the user left to the kubeconfig and the environment.
	Defaults []string
	// Kubeconfigs is $KUBECONFIG, where it lists several files, which no flag can.
	Kubeconfigs string
}

// Read names one kind of request.
type Read string

// The reads that can fail on their own.
const (
	ReadNodes       Read = "nodes"
	ReadPods        Read = "pods"
	ReadConfigz     Read = "configz"
	ReadSummary     Read = "summary"
	ReadNodeMetrics Read = "node-metrics"
	ReadPodMetrics  Read = "pod-metrics"
	ReadPrometheus  Read = "prometheus"
	ReadEvents      Read = "events"
	ReadNodeEvents  Read = "node-events"
	// ReadVerticalAutoscalers bears on no what-if, and so is none of PolicyReads.
	ReadVerticalAutoscalers Read = "verticalpodautoscalers"
)

// The reads of Policies. Each is named after its resource.
const (
	ReadNamespaces             Read = "namespaces"
	ReadPriorityClasses        Read = "priorityclasses"
	ReadRuntimeClasses         Read = "runtimeclasses"
	ReadServiceAccounts        Read = "serviceaccounts"
	ReadLimitRanges            Read = "limitranges"
	ReadQuotas                 Read = "resourcequotas"
	ReadBudgets                Read = "poddisruptionbudgets"
	ReadClaims                 Read = "persistentvolumeclaims"
	ReadVolumes                Read = "persistentvolumes"
	ReadStorageClasses         Read = "storageclasses"
	ReadCSINodes               Read = "csinodes"
	ReadDeployments            Read = "deployments"
	ReadReplicaSets            Read = "replicasets"
	ReadReplicationControllers Read = "replicationcontrollers"
	ReadStatefulSets           Read = "statefulsets"
	ReadDaemonSets             Read = "daemonsets"
	ReadJobs                   Read = "jobs"
	ReadCronJobs               Read = "cronjobs"
	ReadAutoscalers            Read = "horizontalpodautoscalers"
)

// PolicyReads returns those reads.
func PolicyReads() []Read {
	return []Read{
		ReadNamespaces, ReadPriorityClasses, ReadRuntimeClasses, ReadServiceAccounts, ReadLimitRanges, ReadQuotas, ReadBudgets,
		ReadClaims, ReadVolumes, ReadStorageClasses, ReadCSINodes,
		ReadDeployments, ReadReplicaSets, ReadReplicationControllers, ReadStatefulSets, ReadDaemonSets,
		ReadJobs, ReadCronJobs, ReadAutoscalers,
	}
}

// Cause is why a read failed.
type Cause string

// The causes that call for different remedies.
const (
	// Forbidden means that the user lacks a permission.
	Forbidden Cause = "forbidden"
	// NotServed means that the endpoint does not exist.
	NotServed Cause = "not-served"
	TimedOut  Cause = "timed-out"
	// Slow means that a Summary timed out, and that its kubelet then answered another call.
	Slow Cause = "slow"
	// LoginRefused means that the user's credentials were refused, and KubeletRefused that the API server's were.
	LoginRefused   Cause = "login-refused"
	KubeletRefused Cause = "kubelet-refused"
	// NoRoute means that the API server could not connect to what it stands in front of.
	NoRoute Cause = "no-route"
	// Intercepted means that the answer was not from what was asked, or was damaged.
	Intercepted Cause = "intercepted"
	// Disconnected means that the connection to the API server broke.
	Disconnected Cause = "disconnected"
	// WrongNode is never saved: Snapshot.Verified gives it.
	WrongNode Cause = "wrong-node"
	// Unreachable means that the kubelet was not asked, as its node had stopped reporting.
	Unreachable Cause = "unreachable"
	// Skipped means that the kubelet was not asked, or not waited for, as time had run out or the API server was throttling.
	Skipped Cause = "skipped"
	// NotSaved means that the file is of a format version that did not hold this kind.
	NotSaved Cause = "not-saved"
	// NotStored means that a store lacks the series that the message names.
	NotStored Cause = "not-stored"
	// NotDumped means that a dump holds nothing of this kind, and PartlyDumped that it may not hold all.
	NotDumped    Cause = "not-dumped"
	PartlyDumped Cause = "partly-dumped"
	OtherError   Cause = "failed"
)

// Failure records a read that failed.
type Failure struct {
	Read    Read   `json:"read"`
	Cause   Cause  `json:"cause"`
	Message string `json:"message,omitempty"`
}

// Failure returns why a cluster-wide read failed, or nil.
func (s *Snapshot) Failure(read Read) *Failure { return findFailure(s.Failures, read) }

// Has reports whether Policies holds every object of a kind. There are none of a kind that is not served.
func (s *Snapshot) Has(read Read) bool {
	failure := s.Failure(read)
	return s.Policies != nil && (failure == nil || failure.Cause == NotServed)
}

func findFailure(failures []Failure, read Read) *Failure {
	if i := slices.IndexFunc(failures, func(f Failure) bool { return f.Read == read }); i >= 0 {
		return &failures[i]
	}
	return nil
}

// Node returns the node of that name, or nil. It relies on Sort.
func (s *Snapshot) Node(name string) *Node {
	i, found := slices.BinarySearchFunc(s.Nodes, name, func(n *Node, name string) int { return cmp.Compare(n.Name, name) })
	if !found {
		return nil
	}
	return s.Nodes[i]
}

// Pod returns the pod of that name, or nil. It relies on Sort.
func (s *Snapshot) Pod(ref Ref) *Pod {
	place, found := s.placeOf(ref)
	if !found {
		return nil
	}
	return s.Pods[place]
}

// NodeNames returns the name of each node.
func (s *Snapshot) NodeNames() []string {
	names := make([]string, len(s.Nodes))
	for i, node := range s.Nodes {
		names[i] = node.Name
	}
	return names
}

// LeavesOutPodsOn reports whether the node's pods were left unread on purpose.
func (s *Snapshot) LeavesOutPodsOn(node string) bool {
	return s.PodsOnlyOn != nil && !slices.Contains(*s.PodsOnlyOn, node)
}

// ActivePodsByNode returns the pods that hold resources on each node.
func (s *Snapshot) ActivePodsByNode() map[string][]*Pod {
	byNode := make(map[string][]*Pod, len(s.Nodes))
	for _, pod := range s.Pods {
		if pod.Active() {
			byNode[pod.Node] = append(byNode[pod.Node], pod)
		}
	}
	return byNode
}

// Sort puts the snapshot in its one order, so that answers do not depend on which read finished first.
func (s *Snapshot) Sort() {
	slices.SortFunc(s.Nodes, func(a, b *Node) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(s.Pods, ComparePods)
	slices.SortFunc(s.Failures, func(a, b Failure) int { return cmp.Compare(a.Read, b.Read) })
}
