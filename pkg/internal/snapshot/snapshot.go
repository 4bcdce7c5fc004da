// Package snapshot holds the facts about a cluster at one point in time.
// Its types are an allow-list: data that has no field here is never kept. To "trim" an object is to copy only the allowed fields.
// Replicas share slices and maps, so a finished snapshot must never be changed in place.
package snapshot

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// The maximum numbers of objects that are read from a cluster or a file. Kubernetes supports 5,000 nodes and 150,000 pods.
const (
	MaxNodes      = 50_000
	MaxPods       = 600_000
	MaxContainers = 2_000_000
)

// The maximums for a file: its total size, the size of one object, and the number of JSON values.
const (
	MaxFileBytes   = units.Gi
	MaxRecordBytes = 8 * units.Mi
	MaxValues      = 60_000_000
)

// Snapshot holds what was read from a cluster, and records which reads failed.
type Snapshot struct {
	// TakenAt is "now" for every answer. It comes from the API server's clock, not the user's.
	TakenAt time.Time `json:"takenAt"`
	// Cluster is the name of the kubeconfig context that was read, if there was one.
	Cluster string `json:"cluster,omitempty"`
	// Dump is set only for a snapshot built from a dump. TakenAt is then the latest time in the dump, so the real time may be later.
	Dump *Dump `json:"dump,omitzero"`
	// Prometheus is set only if Prometheus was queried.
	Prometheus *PrometheusServer `json:"store,omitzero"`
	// Excerpt is set only if a part of a large cluster was read, to make recommendations for that part.
	Excerpt *Excerpt `json:"-"`
	// Access belongs to one run on one machine, and is not saved.
	Access Access `json:"-"`
	// Namespace was the default namespace when the snapshot was taken.
	Namespace string `json:"namespace,omitempty"`
	// ServerVersion is the control plane's version. It is also used as the kubelet version of a Node that could not be read.
	ServerVersion string    `json:"serverVersion,omitempty"`
	Failures      []Failure `json:"failures,omitempty"`
	Nodes         []*Node   `json:"nodes,omitempty"`
	Pods          []*Pod    `json:"pods,omitempty"`
	// PodsLeftOutOn holds the nodes whose pods the command did not need. Their Summaries may lack the pods too.
	PodsLeftOutOn sets.Set[string] `json:"-"`
	// Policies is nil when they were not read.
	Policies *Policies `json:"policies,omitzero"`
	// History is nil when events were not read.
	History *History `json:"history,omitzero"`
	// Observation is set only if usage was sampled for a while before the snapshot was taken.
	Observation *Observation `json:"observation,omitzero"`
	// TerminationHistory is set only if Prometheus was queried for terminations.
	TerminationHistory *TerminationHistory `json:"-"`
}

// Excerpt says which part of a cluster a snapshot has.
type Excerpt struct {
	// Namespace is the namespace whose policies were read. Whole lists the workloads in it for which every pod was read.
	Namespace         string
	CompleteWorkloads sets.Set[Subject]
}

// Access records how this run got its snapshot, so that printed commands can use the same cluster or file.
type Access struct {
	// Replay is true if the snapshot came from a file.
	Replay bool
	// Pasted is true if the snapshot was built from pasted text, and so holds only what that text shows.
	Pasted bool
	// Flags are the flags with which the user chose the cluster or the file. They contain no credentials.
	Flags []string
	// PrometheusFlags are the flags that chose Prometheus. kubectl does not accept them. They contain no credentials.
	PrometheusFlags []string
	HasPrometheus   bool
	// Defaults are explicit flags, such as --context, for the settings that came from the kubeconfig and the environment.
	Defaults []string
	// Kubeconfigs is $KUBECONFIG if that lists several files, because --kubeconfig accepts only one file.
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
	// ReadVerticalAutoscalers is not in PolicyReads, because no simulation depends on VerticalPodAutoscalers.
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

// PolicyReads returns the reads that fill Policies.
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

// The causes of a failed read. Each needs a different remedy.
const (
	// Forbidden means that the user lacks a permission.
	Forbidden Cause = "forbidden"
	// NotServed means that the endpoint does not exist.
	NotServed Cause = "not-served"
	TimedOut  Cause = "timed-out"
	// Slow means that the request for a Summary timed out, but the kubelet then answered another request.
	Slow Cause = "slow"
	// LoginRefused means that the user's credentials were refused, and KubeletRefused that the API server's were.
	LoginRefused   Cause = "login-refused"
	KubeletRefused Cause = "kubelet-refused"
	// NoRoute means that the API server could not connect to the backend that it proxies, such as a kubelet.
	NoRoute Cause = "no-route"
	// Intercepted means that the response came from something other than the requested server, or was damaged.
	Intercepted Cause = "intercepted"
	// Disconnected means that the connection to the API server broke.
	Disconnected Cause = "disconnected"
	// WrongNode means that another node's kubelet answered. Snapshot.Verified sets it, and it is never saved.
	WrongNode Cause = "wrong-node"
	// Unreachable means that the kubelet was not queried, because its node had stopped reporting.
	Unreachable Cause = "unreachable"
	// Skipped means that the request to the kubelet was not sent or was cancelled, because of a timeout or API server throttling.
	Skipped Cause = "skipped"
	// NotSaved means that the snapshot file has an older format version, which did not include this kind.
	NotSaved Cause = "not-saved"
	// NotInPrometheus means that Prometheus lacks the series that the message names.
	NotInPrometheus Cause = "not-stored"
	// NotDumped means that a dump has no objects of this kind. PartlyDumped means that some may be missing.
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

// Has reports whether Policies holds every object of a kind. A kind that the API server does not serve has no objects, so it is complete.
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

// Node returns the node with that name, or nil. The snapshot must be sorted.
func (s *Snapshot) Node(name string) *Node {
	i, found := slices.BinarySearchFunc(s.Nodes, name, func(n *Node, name string) int { return cmp.Compare(n.Name, name) })
	if !found {
		return nil
	}
	return s.Nodes[i]
}

// Pod returns the pod with that name, or nil. The snapshot must be sorted.
func (s *Snapshot) Pod(ref Ref) *Pod {
	i, found := slices.BinarySearchFunc(s.Pods, &Pod{Namespace: ref.Namespace, Name: ref.Name}, ComparePods)
	if !found {
		return nil
	}
	return s.Pods[i]
}

// NodeNames returns the name of each node.
func (s *Snapshot) NodeNames() []string {
	names := make([]string, len(s.Nodes))
	for i, node := range s.Nodes {
		names[i] = node.Name
	}
	return names
}

// ActivePodsByNode returns the pods that hold resources on each node.
func (s *Snapshot) ActivePodsByNode() map[string][]*Pod { return ActiveByNode(s.Pods) }

// ActiveByNode groups the pods that hold resources by their node.
func ActiveByNode(pods []*Pod) map[string][]*Pod {
	byNode := map[string][]*Pod{}
	for _, pod := range pods {
		if pod.Active() {
			byNode[pod.Node] = append(byNode[pod.Node], pod)
		}
	}
	return byNode
}

// Sort sorts the nodes, pods and failures, so that answers do not depend on which read finished first.
func (s *Snapshot) Sort() {
	slices.SortFunc(s.Nodes, func(a, b *Node) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(s.Pods, ComparePods)
	slices.SortFunc(s.Failures, func(a, b Failure) int { return cmp.Compare(a.Read, b.Read) })
}
