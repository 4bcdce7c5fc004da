package cluster

import (
	"context"
	"net/http"
	"sync"

	"github.com/go-json-experiment/json"
	"k8s.io/apimachinery/pkg/version"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// readPolicies reads what admission and scheduling consult. Each kind that fails is recorded under its resource's name.
func (r *reading) readPolicies(ctx context.Context) {
	p := &snapshot.Policies{}
	var calls sync.WaitGroup
	for _, read := range []func(){
		reader(ctx, r, "/api/v1", "namespaces", false, &p.Namespaces, snapshot.NewNamespace),
		reader(ctx, r, "/apis/scheduling.k8s.io/v1", "priorityclasses", false, &p.PriorityClasses, snapshot.NewPriorityClass),
		reader(ctx, r, "/apis/node.k8s.io/v1", "runtimeclasses", false, &p.RuntimeClasses, snapshot.NewRuntimeClass),
		reader(ctx, r, "/api/v1", "persistentvolumes", false, &p.Volumes, snapshot.NewDisk),
		reader(ctx, r, "/api/v1", "limitranges", true, &p.LimitRanges, snapshot.NewLimitRange),
		reader(ctx, r, "/api/v1", "resourcequotas", true, &p.Quotas, snapshot.NewQuota),
		reader(ctx, r, "/apis/policy/v1", "poddisruptionbudgets", true, &p.Budgets, snapshot.NewBudget),
		reader(ctx, r, "/api/v1", "persistentvolumeclaims", true, &p.Claims, snapshot.NewClaim),
		reader(ctx, r, "/apis/batch/v1", "jobs", true, &p.Jobs, snapshot.NewJob),
		func() { r.readVersion(ctx) },
	} {
		calls.Go(read)
	}
	calls.Wait()
	r.snap.Policies = p
}

// reader lists one kind everywhere or, failing that, in the user's namespace.
func reader[Item any, P pointerTo[Item], Trimmed any](
	ctx context.Context, r *reading, group, resource string, namespaced bool, into *[]Trimmed, trim func(P) Trimmed,
) func() {
	return func() {
		var err error
		*into, err = list(ctx, r.Client, resourcePath(group, "", resource), nil, trim)
		if r.fail(snapshot.Read(resource), err); namespaced && hasCode(err, http.StatusForbidden) {
			*into, _ = list(ctx, r.Client, resourcePath(group, r.Namespace, resource), nil, trim)
		}
	}
}

// readVersion may fail: the newest rules then apply.
func (r *reading) readVersion(ctx context.Context) {
	var server version.Info
	_ = r.get(ctx, call{path: "/version", accept: acceptJSON}, func(body []byte) error { return json.Unmarshal(body, &server) })
	r.snap.ServerVersion = server.GitVersion
}
