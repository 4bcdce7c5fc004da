package cluster

import (
	"context"
	"sync"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kubeapi"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// readPolicies reads what admission and scheduling consult. Each kind that fails is recorded under its resource's name.
func (r *reading) readPolicies(ctx context.Context) {
	const (
		core       = kubeapi.Core
		batch      = "/apis/batch/v1"
		node       = "/apis/node.k8s.io/v1"
		policy     = "/apis/policy/v1"
		scheduling = "/apis/scheduling.k8s.io/v1"
	)
	p := &snapshot.Policies{}
	var calls sync.WaitGroup
	calls.Go(func() { p.Namespaces = listEverywhere(ctx, r, core, "namespaces", snapshot.NewNamespace) })
	calls.Go(func() {
		p.PriorityClasses = listEverywhere(ctx, r, scheduling, "priorityclasses", snapshot.NewPriorityClass)
	})
	calls.Go(func() { p.RuntimeClasses = listEverywhere(ctx, r, node, "runtimeclasses", snapshot.NewRuntimeClass) })
	calls.Go(func() { p.Volumes = listEverywhere(ctx, r, core, "persistentvolumes", snapshot.NewPersistentVolume) })
	calls.Go(func() { p.LimitRanges = listNamespaced(ctx, r, core, "limitranges", snapshot.NewLimitRange) })
	calls.Go(func() { p.Quotas = listNamespaced(ctx, r, core, "resourcequotas", snapshot.NewQuota) })
	calls.Go(func() { p.Budgets = listNamespaced(ctx, r, policy, "poddisruptionbudgets", snapshot.NewBudget) })
	calls.Go(func() { p.Claims = listNamespaced(ctx, r, core, "persistentvolumeclaims", snapshot.NewClaim) })
	calls.Go(func() { p.Jobs = listNamespaced(ctx, r, batch, "jobs", snapshot.NewJob) })
	calls.Go(func() { r.readVersion(ctx) })
	calls.Wait()
	r.snap.Policies = p
}

// listEverywhere lists one kind across the cluster, and records a failure.
func listEverywhere[Item any, P kubeapi.Decodable[Item], Trimmed any](
	ctx context.Context, r *reading, group, resource string, trim func(*Item) Trimmed,
) []Trimmed {
	items, err := kubeapi.List[Item, P](ctx, r.api, kubeapi.Resource(group, "", resource), trim)
	r.record(snapshot.Read(resource), err)
	return items
}

// listNamespaced lists one kind across the cluster or, where that is forbidden, in the user's namespace.
func listNamespaced[Item any, P kubeapi.Decodable[Item], Trimmed any](
	ctx context.Context, r *reading, group, resource string, trim func(*Item) Trimmed,
) []Trimmed {
	items, err := kubeapi.List[Item, P](ctx, r.api, kubeapi.Resource(group, "", resource), trim)
	unlisted := err
	if isForbidden(err) {
		items, err = kubeapi.List[Item, P](ctx, r.api, kubeapi.Resource(group, r.request.Namespace, resource), trim)
	}
	r.record(snapshot.Read(resource), graver(unlisted, err))
	return items
}

// readVersion may fail: the newest rules then apply.
func (r *reading) readVersion(ctx context.Context) {
	r.snap.ServerVersion, _ = r.api.Version(ctx)
}
