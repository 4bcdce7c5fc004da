package dump

import (
	"strings"
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// clusterInfo is the stream of a cluster-info dump, in which only shop has pods.
func clusterInfo(namespaces ...string) string {
	stream := typedList("Node", node("a"))
	for _, namespace := range namespaces {
		services, pods := typedList("Service"), typedList("Pod")
		switch namespace {
		case "default":
			services = typedList("Service", object("v1", "Service", namespace, "kubernetes", ""))
		case "shop":
			pods = typedList("Pod", pod(namespace, "a"))
		}
		stream += typedList("Event") + services + pods
	}
	return stream
}

func smallBundle() files {
	return files{
		"b/version.yaml":                                "apiVersion: troubleshoot.sh/v1beta2\nkind: SupportBundle\n",
		"b/cluster-info/cluster_version.json":           `{"string":"v1.31.2"}`,
		"b/cluster-resources/nodes.json":                typedList("Node", node("a")),
		"b/cluster-resources/pods/default.json":         typedList("Pod"),
		"b/cluster-resources/pods/kube-node-lease.json": typedList("Pod"),
		"b/cluster-resources/pods/kube-public.json":     "[]",
		"b/cluster-resources/pods/kube-system.json":     `[{"metadata":{"namespace":"kube-system","name":"old",` + created + `}}]`,
		"b/cluster-resources/pods/shop.json":            typedList("Pod", pod("shop", "a")),
		"b/node-metrics/a.json":                         `{"node":{"nodeName":"a","memory":{"time":"2026-03-01T11:00:00Z"}}}`,
	}
}

func TestMissingObjectsAreDetected(t *testing.T) {
	const pods, nodes, events = snapshot.ReadPods, snapshot.ReadNodes, snapshot.ReadEvents
	shop, data := pod("shop", "a"), pod("data", "b")
	both := list(shop, data)
	bundle := func(more files) string { return smallBundle().with(more).archive(t) }
	namespace := func(name string) string { return object("v1", "Namespace", "", name, "") }
	for name, c := range map[string]struct {
		content string
		read    snapshot.Read
		// want is a part of the failure's message, or empty for a kind that is complete.
		want string
	}{
		"get -A":                  {both, pods, ""},
		"get -A, shown by events": {list(shop, event("data")), pods, ""},
		"get -n":                  {list(shop), pods, "only the pods of shop"},
		"get -n, twice":           {list(shop) + list(data), pods, "only the pods of data, shop"},
		"single pods":             {shop + data, pods, "individual pods"},
		"no pods":                 {list(node("a")), pods, "holds no pods"},
		"get -A -l":               {strings.ReplaceAll(both, created, created+`,"labels":{"app":"x"}`), pods, "the label app"},
		"get -A, failed ones":     {strings.ReplaceAll(both, "Running", "Failed"), pods, "by phase"},
		"get -A, of one node":     {both + list(node("a"), node("b")), pods, "on one node"},
		"one page":                {strings.Replace(both, `"items"`, `"metadata":{"continue":"x"},"items"`, 1), pods, "one page"},
		"an unreadable pod":       {both + object("v1", "Pod", "shop", "c", `,"spec":{"priority":"high"}`), pods, "shop/c has an unexpected value at /spec/priority"},
		"an endless quantity":     {both + object("v1", "Pod", "shop", "c", `,"spec":{"overhead":{"cpu":"1e-999999999"}}`), pods, "/spec/overhead/cpu"},

		"all nodes":  {both + list(node("a")), nodes, ""},
		"one node":   {both + node("a"), nodes, "individual nodes"},
		"some nodes": {both + list(node("b")), nodes, "nodes that are not listed"},
		"no nodes":   {both, nodes, "holds no nodes"},

		"events as far as the pods": {list(shop, event("shop")), events, ""},
		"events of fewer":           {both + list(event("shop")), events, "only the events of shop"},
		"no events":                 {both, events, "holds no events"},
		"no events of nodes":        {list(shop, event("shop")), snapshot.ReadNodeEvents, "namespace default"},

		"cluster-info -A":           {clusterInfo("default", "kube-node-lease", "kube-public", "kube-system", "shop"), pods, ""},
		"its stream, in a folder":   {files{"d/all.json": clusterInfo("default", "kube-node-lease", "kube-public", "shop", "kube-system")}.archive(t), pods, ""},
		"cluster-info":              {clusterInfo("kube-system", "shop"), pods, "only the pods of shop"},
		"cluster-info --namespaces": {clusterInfo("default", "shop", "kube-system"), pods, "only the pods of default, shop"},
		"cluster-info of idle ones": {clusterInfo("a", "b", "c", "d", "shop"), pods, "only the pods of shop"},

		"a bundle":                 {bundle(nil), pods, ""},
		"a namespace passed over":  {bundle(files{"b/cluster-resources/namespaces.json": typedList("Namespace", namespace("data"))}), pods, "only the pods of"},
		"a namespace that failed":  {bundle(files{"b/cluster-resources/pods-errors.json": `{"data":"timed out"}`}), pods, "timed out"},
		"nodes that failed":        {bundle(files{"b/cluster-resources/nodes.json": "", "b/cluster-resources/nodes-errors.json": `["no"]`}), nodes, "no nodes (the bundle's collector reported: no)"},
		"a file that is damaged":   {bundle(files{"b/cluster-resources/pods/data.json": `{"items":[` + redacted}), pods, "pods/data.json is damaged"},
		"a name that is redacted":  {bundle(files{"b/cluster-resources/pods/data.json": list(pod("data", redacted))}), pods, "redacted"},
		"another collector's junk": {bundle(files{"b/a/pods.json": shop + "{"}), pods, ""},
	} {
		t.Run(name, func(t *testing.T) {
			failure := mustDecode(t, c.content).Failure(c.read)
			if (failure == nil) != (c.want == "") || failure != nil && (!failure.MissingFromDump() || !strings.Contains(failure.Message, c.want)) {
				t.Errorf("got %+v, want %q", failure, c.want)
			}
		})
	}
}

func TestBundleHasSummariesAndIgnoresOtherCollectors(t *testing.T) {
	snap := mustDecode(t, smallBundle().with(files{
		"b/a-host/manifests/etcd.yaml":   pod("kube-system", "copied"),
		"b/cluster-resources/nodes.json": typedList("Node", node("a"), node("b"), node("c")),
		"b/node-metrics/b.json":          "{",
	}).archive(t))
	if len(snap.Pods) != 2 || snap.ServerVersion != "v1.31.2" || snap.TakenAt.Hour() != 11 || snap.Node("a").Summary == nil {
		t.Errorf("got %s", saved(t, snap))
	}
	for name, want := range map[string]string{"b": "damaged", "c": "no kubelet statistics"} {
		if failure := snap.Node(name).Failure(snapshot.ReadSummary); !failure.MissingFromDump() || !strings.Contains(failure.Message, want) {
			t.Errorf("%s has %+v", name, failure)
		}
	}
}
