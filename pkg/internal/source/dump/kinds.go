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

// readLeases is in no snapshot. Leases are renewed every few seconds, so they date a dump closely.
const readLeases snapshot.Read = "leases"

// kind is one kind of object that a snapshot holds.
type kind struct {
	group, name string
	read        snapshot.Read
	trim        trimmer
}

// trimmer decodes an object, and returns its fact and the latest time in it.
type trimmer func(c *collection, text []byte) (fact, time.Time, error)

// fact is a trimmed object, waiting for its turn to be put in the snapshot.
type fact func(*assembly)

// kinds are in the order in which they are put in the snapshot. The versions of a kind agree in the fields that are kept.
func kinds() []kind {
	type policies = snapshot.Policies
	return []kind{
		{"", "Node", snapshot.ReadNodes, trimming(nodeFact)},
		{"", "Pod", snapshot.ReadPods, trimming(podFact)},
		{"", "Event", snapshot.ReadEvents, trimming(eventFact)},
		{"events.k8s.io", "Event", snapshot.ReadEvents, trimming(newerEventFact)},
		{"metrics.k8s.io", "NodeMetrics", snapshot.ReadNodeMetrics, trimming(nodeMetricsFact)},
		{"metrics.k8s.io", "PodMetrics", snapshot.ReadPodMetrics, trimming(podMetricsFact)},
		{"coordination.k8s.io", "Lease", readLeases, trimming(func(*collection, *coordinationv1.Lease) fact { return noFact })},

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

// kindOf returns nil for any other kind. The group counts, as Longhorn has Nodes of its own, and Volcano has Jobs.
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

func trimming[Object any, P apiObject[Object]](trim func(*collection, *Object) fact) trimmer {
	return func(c *collection, text []byte) (fact, time.Time, error) {
		object := new(Object)
		if err := json.Unmarshal(text, object, c.decoding); err != nil {
			return nil, time.Time{}, err
		}
		return trim(c, object), latestIn(P(object)), nil
	}
}

// readQuantity refuses what would take minutes to parse or to compare.
func readQuantity(text []byte, quantity *resource.Quantity) error {
	if err := units.CheckBounds(strings.TrimSpace(strings.Trim(string(text), `"`))); err != nil {
		return err
	}
	return quantity.UnmarshalJSON(text)
}

func noFact(*assembly) {}

func nodeFact(_ *collection, from *corev1.Node) fact {
	node := snapshot.NewNode(from)
	return func(a *assembly) { a.nodes[node.Name] = node }
}

func podFact(c *collection, from *corev1.Pod) fact {
	if len(from.Spec.Containers) == 0 {
		nameContainers(from)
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

func eventFact(_ *collection, from *corev1.Event) fact {
	event := snapshot.NewEvent(from)
	return func(a *assembly) { a.events = append(a.events, event) }
}

func newerEventFact(c *collection, from *eventsv1.Event) fact { return eventFact(c, asCoreEvent(from)) }

func nodeMetricsFact(_ *collection, from *metricsapi.NodeMetrics) fact {
	name, sample := from.Name, snapshot.NewNodeMetrics(from)
	return func(a *assembly) {
		if node := a.nodes[name]; node != nil {
			node.Metrics = sample
		}
	}
}

func podMetricsFact(_ *collection, from *metricsapi.PodMetrics) fact {
	ref, sample := snapshot.Ref{Namespace: from.Namespace, Name: from.Name}, snapshot.NewPodMetrics(from)
	return func(a *assembly) {
		if pod := a.pods[ref]; pod != nil && !pod.Finished() && !pod.Idle() {
			pod.Metrics = sample
		}
	}
}

func policy[Object any, P apiObject[Object], Trimmed any](trim func(*Object) Trimmed, list func(*snapshot.Policies) *[]Trimmed) trimmer {
	return trimming[Object, P](func(_ *collection, from *Object) fact {
		trimmed := trim(from)
		return func(a *assembly) {
			all := list(a.snap.Policies)
			*all = append(*all, trimmed)
		}
	})
}

func workload[Object any, P apiObject[Object]](trim func(*Object) snapshot.Workload) trimmer {
	return func(c *collection, text []byte) (fact, time.Time, error) {
		// A template with a value masked would seem to differ from every manifest.
		intact := !bytes.Contains(text, []byte(redacted))
		return trimming[Object, P](func(_ *collection, from *Object) fact {
			whole := runtime.Object(P(from))
			if set, ok := whole.(*appsv1.ReplicaSet); ok && snapshot.IsPastRevision(set) {
				return noFact
			}
			w := trim(from)
			return func(a *assembly) {
				a.snap.Policies.Workloads = append(a.snap.Policies.Workloads, w)
				if intact {
					a.whole[w.Subject()] = whole
				}
			}
		})(c, text)
	}
}
