package cluster

import (
	"context"
	"slices"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/kubeapi"
)

// The API groups that are read, with their versions.
const (
	coreGroup        = kubeapi.Core
	appsGroup        = "/apis/apps/v1"
	autoscalingGroup = "/apis/autoscaling/v2"
	batchGroup       = "/apis/batch/v1"
	nodeGroup        = "/apis/node.k8s.io/v1"
	policyGroup      = "/apis/policy/v1"
	schedulingGroup  = "/apis/scheduling.k8s.io/v1"
	storageGroup     = "/apis/storage.k8s.io/v1"
)

// readPolicies reads what admission, the scheduler and the controllers consult. Each kind that fails is recorded.
func (r *reading) readPolicies(ctx context.Context) {
	p := &snapshot.Policies{}
	var calls sync.WaitGroup
	for _, read := range []func(context.Context, *reading){
		clusterScoped(&p.Namespaces, coreGroup, snapshot.ReadNamespaces, snapshot.NewNamespace),
		clusterScoped(&p.PriorityClasses, schedulingGroup, snapshot.ReadPriorityClasses, snapshot.NewPriorityClass),
		clusterScoped(&p.RuntimeClasses, nodeGroup, snapshot.ReadRuntimeClasses, snapshot.NewRuntimeClass),
		clusterScoped(&p.StorageClasses, storageGroup, snapshot.ReadStorageClasses, snapshot.NewStorageClass),
		namespaced(&p.ServiceAccounts, coreGroup, snapshot.ReadServiceAccounts, snapshot.NewServiceAccount),
		namespaced(&p.LimitRanges, coreGroup, snapshot.ReadLimitRanges, snapshot.NewLimitRange),
		namespaced(&p.Quotas, coreGroup, snapshot.ReadQuotas, snapshot.NewQuota),
		namespaced(&p.Budgets, policyGroup, snapshot.ReadBudgets, snapshot.NewDisruptionBudget),
		namespaced(&p.Claims, coreGroup, snapshot.ReadClaims, snapshot.NewClaim),
		namespaced(&p.Autoscalers, autoscalingGroup, snapshot.ReadAutoscalers, snapshot.NewAutoscaler),
	} {
		calls.Go(func() { read(ctx, r) })
	}
	if r.needsVolumes() {
		calls.Go(func() {
			clusterScoped(&p.Volumes, coreGroup, snapshot.ReadVolumes, snapshot.NewPersistentVolume)(ctx, r)
		})
		calls.Go(func() { clusterScoped(&p.CSINodes, storageGroup, snapshot.ReadCSINodes, snapshot.NewCSINode)(ctx, r) })
	}
	if r.request.Evictions || r.request.Everything {
		calls.Go(func() { p.VerticalAutoscalers = r.readVerticalAutoscalers(ctx) })
	}
	calls.Go(func() { p.Workloads = r.readWorkloads(ctx) })
	calls.Go(func() { r.readVersion(ctx) })
	calls.Wait()
	r.snap.Policies = p
}

func (r *reading) readWorkloads(ctx context.Context) []snapshot.Workload {
	var lists [7][]snapshot.Workload
	var calls sync.WaitGroup
	wanted := r.request.WholeWorkloads
	for _, read := range []func(context.Context, *reading){
		namespaced(&lists[0], appsGroup, snapshot.ReadDeployments, keepingWanted(wanted, snapshot.NewDeployment)),
		namespaced(&lists[1], appsGroup, snapshot.ReadReplicaSets, keepingWanted(wanted, trimReplicaSet)),
		namespaced(&lists[2], appsGroup, snapshot.ReadStatefulSets, keepingWanted(wanted, snapshot.NewStatefulSet)),
		namespaced(&lists[3], appsGroup, snapshot.ReadDaemonSets, keepingWanted(wanted, snapshot.NewDaemonSet)),
		namespaced(&lists[4], batchGroup, snapshot.ReadJobs, keepingWanted(wanted, snapshot.NewJob)),
		namespaced(&lists[5], batchGroup, snapshot.ReadCronJobs, keepingWanted(wanted, snapshot.NewCronJob)),
		namespaced(&lists[6], coreGroup, snapshot.ReadReplicationControllers, keepingWanted(wanted, snapshot.NewReplicationController)),
	} {
		calls.Go(func() { read(ctx, r) })
	}
	calls.Wait()
	return slices.DeleteFunc(slices.Concat(lists[:]...), func(w snapshot.Workload) bool { return w.Kind == "" })
}

// trimReplicaSet returns an empty Workload for a Deployment's old revisions, which are most of the list.
func trimReplicaSet(from *appsv1.ReplicaSet) snapshot.Workload {
	if snapshot.IsPastRevision(from) {
		return snapshot.Workload{}
	}
	return snapshot.NewReplicaSet(from)
}

// keepingWanted wraps trim, so that the wanted workloads and their ReplicaSets also keep their full object.
func keepingWanted[Item any, P interface {
	*Item
	runtime.Object
}](wanted sets.Set[snapshot.Subject], trim func(*Item) snapshot.Workload) func(*Item) snapshot.Workload {
	return func(from *Item) snapshot.Workload {
		w := trim(from)
		if w.PartOf(wanted) {
			w.AttachObject(P(from).DeepCopyObject())
		}
		return w
	}
}

// clusterScoped returns a function that lists a cluster-scoped kind.
func clusterScoped[Item any, P kubeapi.Decodable[Item], Trimmed any](
	into *[]Trimmed, group string, read snapshot.Read, trim func(*Item) Trimmed,
) func(context.Context, *reading) {
	return func(ctx context.Context, r *reading) {
		items, err := kubeapi.List[Item, P](ctx, r.api, kubeapi.Resource(group, "", string(read)), trim)
		r.record(read, err)
		*into = items
	}
}

// namespaced returns a function that lists a kind in all namespaces or, if that is forbidden, in the user's namespace.
func namespaced[Item any, P kubeapi.Decodable[Item], Trimmed any](
	into *[]Trimmed, group string, read snapshot.Read, trim func(*Item) Trimmed,
) func(context.Context, *reading) {
	return func(ctx context.Context, r *reading) {
		items, err := kubeapi.List[Item, P](ctx, r.api, kubeapi.Resource(group, r.policyNamespace(), string(read)), trim)
		unlisted := err
		if isForbidden(err) {
			items, err = kubeapi.List[Item, P](ctx, r.api, kubeapi.Resource(group, r.request.Namespace, string(read)), trim)
		}
		r.record(read, errorToRecord(unlisted, err))
		*into = items
	}
}

// readVersion ignores errors. Without a version, the rules of the newest Kubernetes apply.
func (r *reading) readVersion(ctx context.Context) {
	r.snap.ServerVersion, _ = r.api.Version(ctx)
}
