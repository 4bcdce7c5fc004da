package dump

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	metricsapi "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// readLeases is never stored in a snapshot. Leases are renewed every few seconds, so they show when the dump was made.
const readLeases snapshot.Read = "leases"

// kind is one kind of object that a snapshot holds.
type kind struct {
	group, name string
	read        snapshot.Read
	trim        trimmer
}

// trimmer decodes and trims an object. It also returns the latest timestamp in the object.
type trimmer func(c *collection, text []byte) (inserter, time.Time, error)

// inserter adds one trimmed object to the snapshot. Inserters run after all files are read, in a fixed order.
type inserter func(*assembly)

// kinds returns the supported kinds, in the order in which they are added to the snapshot.
// API versions are ignored, because the fields that are kept are the same in all versions of a kind.
func kinds() []kind {
	type policies = snapshot.Policies
	return []kind{
		{"", "Node", snapshot.ReadNodes, newTrimmer(trimNode)},
		{"", "Pod", snapshot.ReadPods, newTrimmer(trimPod)},
		{"", "Event", snapshot.ReadEvents, newTrimmer(trimEvent)},
		{"events.k8s.io", "Event", snapshot.ReadEvents, newTrimmer(trimEventsV1Event)},
		{"metrics.k8s.io", "NodeMetrics", snapshot.ReadNodeMetrics, newTrimmer(trimNodeMetrics)},
		{"metrics.k8s.io", "PodMetrics", snapshot.ReadPodMetrics, newTrimmer(trimPodMetrics)},
		{"coordination.k8s.io", "Lease", readLeases, newTrimmer(func(*collection, *coordinationv1.Lease) inserter { return insertNothing })},

		{"apps", snapshot.KindDeployment, snapshot.ReadDeployments, workload(snapshot.NewDeployment)},
		{"apps", snapshot.KindReplicaSet, snapshot.ReadReplicaSets, workload(snapshot.NewReplicaSet)},
		{"apps", snapshot.KindStatefulSet, snapshot.ReadStatefulSets, workload(snapshot.NewStatefulSet)},
		{"apps", snapshot.KindDaemonSet, snapshot.ReadDaemonSets, workload(snapshot.NewDaemonSet)},
		{"batch", snapshot.KindJob, snapshot.ReadJobs, workload(snapshot.NewJob)},
		{"batch", snapshot.KindCronJob, snapshot.ReadCronJobs, workload(snapshot.NewCronJob)},
		{"", snapshot.KindReplicationController, snapshot.ReadReplicationControllers, workload(snapshot.NewReplicationController)},

		{"", "Namespace", snapshot.ReadNamespaces,
			policy(snapshot.NewNamespace, func(p *policies) *[]snapshot.Namespace { return &p.Namespaces })},
		{"scheduling.k8s.io", "PriorityClass", snapshot.ReadPriorityClasses,
			policy(snapshot.NewPriorityClass, func(p *policies) *[]snapshot.PriorityClass { return &p.PriorityClasses })},
		{"node.k8s.io", "RuntimeClass", snapshot.ReadRuntimeClasses,
			policy(snapshot.NewRuntimeClass, func(p *policies) *[]snapshot.RuntimeClass { return &p.RuntimeClasses })},
		{"", "ServiceAccount", snapshot.ReadServiceAccounts,
			policy(snapshot.NewServiceAccount, func(p *policies) *[]snapshot.ServiceAccount { return &p.ServiceAccounts })},
		{"", "LimitRange", snapshot.ReadLimitRanges,
			policy(snapshot.NewLimitRange, func(p *policies) *[]snapshot.LimitRange { return &p.LimitRanges })},
		{"", "ResourceQuota", snapshot.ReadQuotas,
			policy(snapshot.NewQuota, func(p *policies) *[]snapshot.Quota { return &p.Quotas })},
		{"policy", "PodDisruptionBudget", snapshot.ReadBudgets,
			policy(snapshot.NewDisruptionBudget, func(p *policies) *[]snapshot.DisruptionBudget { return &p.Budgets })},
		{"", "PersistentVolumeClaim", snapshot.ReadClaims,
			policy(snapshot.NewClaim, func(p *policies) *[]snapshot.Claim { return &p.Claims })},
		{"", "PersistentVolume", snapshot.ReadVolumes,
			policy(snapshot.NewPersistentVolume, func(p *policies) *[]snapshot.PersistentVolume { return &p.Volumes })},
		{"storage.k8s.io", "StorageClass", snapshot.ReadStorageClasses,
			policy(snapshot.NewStorageClass, func(p *policies) *[]snapshot.StorageClass { return &p.StorageClasses })},
		{"storage.k8s.io", "CSINode", snapshot.ReadCSINodes,
			policy(snapshot.NewCSINode, func(p *policies) *[]snapshot.CSINode { return &p.CSINodes })},
		{"autoscaling", "HorizontalPodAutoscaler", snapshot.ReadAutoscalers,
			policy(snapshot.NewAutoscaler, func(p *policies) *[]snapshot.Autoscaler { return &p.Autoscalers })},
	}
}

// kindOf returns nil for an unsupported kind. It compares the API group too, because Longhorn has its own Node and Volcano its own Job.
func (c *collection) kindOf(apiVersion, name string) *kind {
	group, _, hasGroup := strings.Cut(apiVersion, "/")
	if !hasGroup {
		group = ""
	}
	i := slices.IndexFunc(c.kinds, func(k kind) bool { return k.name == name && (k.group == group || apiVersion == "") })
	if i < 0 {
		return nil
	}
	return &c.kinds[i]
}

// apiObject is a pointer to an API type.
type apiObject[Object any] interface {
	*Object
	metav1.Object
	runtime.Object
}

func newTrimmer[Object any, P apiObject[Object]](trim func(*collection, *Object) inserter) trimmer {
	return func(c *collection, text []byte) (inserter, time.Time, error) {
		object := new(Object)
		if err := json.Unmarshal(text, object, c.decoding); err != nil {
			return nil, time.Time{}, err
		}
		return trim(c, object), latestIn(P(object)), nil
	}
}

// readQuantity rejects a quantity that would take minutes to parse or to compare.
func readQuantity(text []byte, quantity *resource.Quantity) error {
	if err := units.CheckBounds(strings.TrimSpace(strings.Trim(string(text), `"`))); err != nil {
		return err
	}
	return quantity.UnmarshalJSON(text)
}

func insertNothing(*assembly) {}

func trimNode(_ *collection, from *corev1.Node) inserter {
	node := snapshot.NewNode(from)
	return func(a *assembly) { a.nodes[node.Name] = node }
}

func trimPod(c *collection, from *corev1.Pod) inserter {
	if len(from.Spec.Containers) == 0 {
		addContainersFromStatus(from)
	}
	pod := snapshot.NewPod(from)
	pod.ShareWith(c.previousPod)
	c.previousPod = pod
	c.meter.containers += len(pod.Containers)
	return func(a *assembly) {
		a.snap.Pods = append(a.snap.Pods, pod)
		a.pods[pod.Ref()] = pod
	}
}

func trimEvent(_ *collection, from *corev1.Event) inserter {
	event := snapshot.NewEvent(from)
	return func(a *assembly) { a.events = append(a.events, event) }
}

func trimEventsV1Event(c *collection, from *eventsv1.Event) inserter {
	return trimEvent(c, asCoreEvent(from))
}

func trimNodeMetrics(_ *collection, from *metricsapi.NodeMetrics) inserter {
	name, sample := from.Name, snapshot.NewNodeMetrics(from)
	return func(a *assembly) {
		if node := a.nodes[name]; node != nil {
			node.Metrics = sample
		}
	}
}

func trimPodMetrics(_ *collection, from *metricsapi.PodMetrics) inserter {
	ref, sample := snapshot.Ref{Namespace: from.Namespace, Name: from.Name}, snapshot.NewPodMetrics(from)
	return func(a *assembly) {
		if pod := a.pods[ref]; pod != nil && !pod.Finished() && !pod.Idle() {
			pod.Metrics = sample
		}
	}
}

func policy[Object any, P apiObject[Object], Trimmed any](trim func(*Object) Trimmed, list func(*snapshot.Policies) *[]Trimmed) trimmer {
	return newTrimmer[Object, P](func(_ *collection, from *Object) inserter {
		trimmed := trim(from)
		return func(a *assembly) {
			all := list(a.snap.Policies)
			*all = append(*all, trimmed)
		}
	})
}

func workload[Object any, P apiObject[Object]](trim func(*Object) snapshot.Workload) trimmer {
	return func(c *collection, text []byte) (inserter, time.Time, error) {
		// A template with a redacted value would appear to differ from every manifest, so its untrimmed object is not kept.
		intact := !bytes.Contains(text, []byte(redacted))
		return newTrimmer[Object, P](func(_ *collection, from *Object) inserter {
			whole := runtime.Object(P(from))
			if set, ok := whole.(*appsv1.ReplicaSet); ok && snapshot.IsPastRevision(set) {
				return insertNothing
			}
			w := trim(from)
			return func(a *assembly) {
				a.snap.Policies.Workloads = append(a.snap.Policies.Workloads, w)
				if intact {
					a.untrimmed[w.Subject()] = whole
				}
			}
		})(c, text)
	}
}
