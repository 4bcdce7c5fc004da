package released

import (
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/test/apiserver"
)

// scenario is a cluster, and the command lines that are run on it with -o json.
//
// What they print is pooled. If a better answer no longer has some field here, add a scenario that does have it.
type scenario struct {
	name, recording string
	changes         []change
	lines           []string
}

func scenarios() []scenario {
	return slices.Concat(recorded(), saved(), edited(), faulty())
}

func recorded() []scenario {
	return []scenario{
		{name: "the demo", recording: releasedDemo, lines: []string{
			"nodes --grow 1Gi --fail-below 1Gi", "nodes --grow 100Gi", "nodes --group-by pool", "nodes --resource disk",
			"nodes app-1 --grow 1Gi", "nodes edge-1", "pods -A", "pods -A --resource pids", "pods -A --order oom",
			"pod shop/api-69d6ddd67d-mftz9 --grow 1Gi", "pod report --grow 100Gi", "pod shop/search-6d875c95f9-9p6c9",
			"pod data/export", "pod kube-system/proxy-edge-1", "why -A", "why node/app-1", "check",
			"fit -f testdata/overcommits.yaml", "fit --requests memory=10Mi", "fit --requests memory=1Ti,cpu=100m",
			"fit --requests memory=2Gi --replicas 2 --priority-class system-cluster-critical",
			"outage app-1", "outage app-1 app-2 --drain", "outage --each", "outage --each=zone",
			"size --memory 8Gi --cpu 2 --request 512Mi", "size --memory 8Gi --provider eks", "plan -A", "plan node/app-1",
		}},
		{name: "before evictions", recording: "memory/before", changes: []change{quietWatch()}, lines: []string{
			"pod big-init", "pod with-sidecar", "pod pod-level", "nodes -w", "nodes reserved -w", "nodes --source metrics-server",
		}},
		{name: "after evictions", recording: "memory/after", lines: []string{
			"nodes", "nodes reserved", "why -A", "pod big-init", "check", "plan -A",
		}},
		{name: "odd kubelets", recording: "edges/before", lines: []string{
			"nodes", "nodes soft", "pods -A", "pod never-pulls", "check",
		}},
		{name: "before a preemption", recording: "preemption/before", lines: []string{
			"fit -f testdata/workloads.yaml", "fit -f testdata/unusual.yaml", "fit --requests memory=400Mi --replicas 4",
			"fit -f ../recordings/preemption/incoming.json",
		}},
		{name: "before a node is lost", recording: "node-loss/before", lines: []string{
			"outage worker-b", "outage worker-a --drain", "outage --each",
		}},
		{name: "after a node is lost", recording: "node-loss/after", lines: []string{
			"nodes --group-by kubernetes.io/os", "nodes worker-b", "pods -A", "pod db-0", "why -A",
			"fit too-big-85c4df4859-vj58w", "outage worker-b",
		}},
	}
}

// saved has snapshots that lead to the less common kinds of advice.
func saved() []scenario {
	from := func(name string, lines ...string) scenario {
		return scenario{name: name, recording: "../testdata/snapshots/" + name + ".json.gz", lines: lines}
	}
	return []scenario{
		from("being-evicted", "check", "plan -A", "pod monitoring/node-agent-8brv5"),
		from("grower-evicted", "plan -A", "why -A"),
		from("victim-evicted", "pod shop/checkout-api-payments-gateway-reconciler-eu-6bddfcdcf6-ww7vp"),
		from("evicted-2000", "check"),
		{name: "observed leaks", recording: "../recordings/observed/3-evicted.json.gz", lines: []string{
			"check", "plan -A", "why -A", "pod shop/session-api-659cd8f66b-9jwkj",
		}},
	}
}

func edited() []scenario {
	const configz, summary = "kubelets/reserved/configz.json", "kubelets/reserved/summary.json"
	return []scenario{
		{name: "ill-set thresholds", recording: "memory/before",
			lines: []string{"nodes", "nodes reserved", "check", "check -n empty"}, changes: []change{
				edit(configz, `"memory.available":"100Mi"`, `"memory.available":"700Mi"`),
				edit(configz, `"evictionHard"`, `"evictionSoft":{"memory.available":"50Mi"},`+
					`"evictionSoftGracePeriod":{"memory.available":"1m"},`+
					`"evictionMinimumReclaim":{"memory.available":"150Mi"},"systemReserved":{"memory":"1Mi"},"evictionHard"`),
				edit("kubelets/aks-like/configz.json", `"memory.available":"750Mi"`, `"memory.available":"50Mi"`),
				edit("kubelets/aks-like/configz.json", `"512Mi"`, `"1Mi"`),
				edit("nodes.json", `"spec":\{\}`, `"spec":{"unschedulable":true}`),
			}},
		{name: "a pool with an odd node", recording: "edges/before", lines: []string{"check --warn 2Gi"}, changes: []change{
			edit("nodes.json", `"kubernetes.io/os":"linux"`, `"pool":"a"`),
			edit("kubelets/no-threshold/configz.json", `(?s)^.*$`,
				`{"kubeletconfig":{"evictionHard":{"memory.available":"100Mi"}}}`),
			edit("kubelets/disk/configz.json", `^$`, `{"kubeletconfig":{"evictionHard":{"memory.available":"100Mi"}}}`),
		}},
		{name: "no kubelet rules", recording: "memory/before", lines: []string{"nodes", "nodes reserved"}, changes: []change{
			edit("nodes.json", `"kubernetes.io/hostname":"reserved"`, `"eks.amazonaws.com/compute-type":"fargate"`),
			edit("nodes.json", `"kubernetes.io/hostname":"aks-like"`, `"type":"virtual-kubelet"`),
		}},
		{name: "Windows", recording: "memory/before", lines: []string{"nodes"}, changes: []change{
			edit("nodes.json", `"operatingSystem":"linux"`, `"operatingSystem":"windows"`),
			edit(summary, `"systemContainers": ?\[`,
				`"systemContainers":[{"name":"windows-global-commit-memory",`+
					`"memory":{"availableBytes":629145600,"usageBytes":3000000000}},`),
		}},
		{name: "an old kubelet", recording: "memory/before",
			lines: []string{"nodes", "pod with-sidecar", "pod pod-level"}, changes: []change{
				edit("nodes.json", `v1.34.3`, `v1.30.3`),
				edit(configz, `(?s)^.*$`, `{"kubeletconfig":{"evictionHard":{"memory.available":"lots"}}}`),
				edit("pods.json", `"nodeName":"reserved"`, `"nodeName":"reserved","overhead":{"memory":"10Mi"}`),
			}},
		{name: "a provider's formula", recording: "memory/before", lines: []string{"nodes"}, changes: []change{
			edit("nodes.json", `876284Ki`, `875260Ki`),
			edit("nodes.json", `v1.34.3`, `v1.34.3-eks-113cf36`),
			fail("/proxy/", "403"),
		}},
		{name: "storage limits", recording: "edges/before", lines: []string{"pod scratch-big"}, changes: []change{
			edit("pods.json", `"emptyDir":\{\}`, `"emptyDir":{"sizeLimit":"400Mi"}`),
		}},
		{name: "a pod near its limit", recording: "memory/before", lines: []string{"pod over-a-little"}, changes: []change{
			edit("pods.json", `"requests":\{"memory":"32Mi"\}`, `"limits":{"memory":"50Mi"},$0`),
		}},
		{name: "a pod that is being resized", recording: "memory/before", lines: []string{"pod over-a-little"}, changes: []change{
			edit("pods.json", `("allocatedResources":\{[^}]*"memory":)"\w+"`, `$1"1Gi"`),
		}},
		{name: "evictions for inodes", recording: "memory/after", lines: []string{"why -A"}, changes: []change{
			edit("pods.json", `resource: memory. Threshold quantity: \w+, available: \w+`,
				`resource: inodes. Threshold quantity: 900, available: 800`),
		}},
		{name: "victims that tie", recording: "preemption/before",
			lines: []string{"fit --requests memory=400Mi"}, changes: []change{
				edit("pods.json", `"startTime":"[^"]*"`, `"startTime":"2026-01-01T00:00:00Z"`),
			}},
		{name: "an autoscaler", recording: "node-loss/before",
			lines: []string{"fit --requests cpu=99", "outage worker-b"}, changes: []change{
				edit("nodes.json", `"kubernetes.io/os":"linux"`, `"karpenter.sh/nodepool":"a"`),
				edit("pods.json", `"nodeName":"worker-b"`,
					`"nodeName":"worker-b","volumes":[{"name":"d","persistentVolumeClaim":{"claimName":"data"}}]`),
				fail("priorityclasses", "403"),
				fail("persistentvolumeclaims", "403"),
			}},
		{name: "claims that cannot be read", recording: "preemption/before",
			lines: []string{"fit -f testdata/workloads.yaml"}, changes: []change{fail("persistentvolumeclaims", "403")}},
		{name: "impossible figures", recording: "memory/before",
			lines: []string{"nodes", "nodes --source metrics-server"}, changes: []change{
				edit(summary, `"workingSetBytes": ?492298240`, `"workingSetBytes":0`),
				edit("kubelets/aks-like/summary.json", `"workingSetBytes": ?137375744`, `"workingSetBytes":99000000000`),
				edit("pod-metrics.json", `"memory":"184904Ki"`, `"memory":"900Gi"`),
			}},
		{name: "missing figures", recording: "memory/before",
			lines: []string{"nodes", "nodes --source metrics-server"}, changes: []change{
				edit(summary, `"pods": ?\[`, `"pods":[],"ignored":[`),
				edit("kubelets/aks-like/summary.json", `"name": ?"pods"`, `"name":"other"`),
				edit("pod-metrics.json", `"name":"burstable-under"`, `"name":"gone"`),
			}},
		{name: "pods with no figure", recording: "edges/before",
			lines: []string{"check", "nodes --source metrics-server"}, changes: []change{
				edit("kubelets/no-threshold/summary.json", `"workingSetBytes": ?\d{1,8},`, ``),
				edit("node-metrics.json", `"name":"soft"`, `"name":"gone"`),
				edit("pod-metrics.json", `"timestamp":"2026`, `"timestamp":"2025`),
			}},
		{name: "a Node that is gone", recording: "memory/before", lines: []string{"pods -A"}, changes: []change{
			edit("pods.json", `"nodeName":"reserved"`, `"nodeName":"gone"`),
		}},
		{name: "old figures", recording: "memory/before", changes: []change{age(10 * time.Minute)}, lines: []string{
			"nodes", "nodes reserved", "pods -A", "nodes --source metrics-server",
		}},
	}
}

// faulty uses codes that are not retried, where it can.
func faulty() []scenario {
	with := func(name string, changes []change, lines ...string) scenario {
		return scenario{name: name, recording: "memory/before", changes: changes, lines: lines}
	}
	return []scenario{
		with("no proxy", []change{fail("/proxy/", "403")},
			"nodes", "nodes aks-like", "nodes --eviction-hard 2Gi", "check"),
		with("no usage", []change{fail("/proxy/", "403"), fail("metrics.k8s.io", "404")}, "nodes", "check"),
		with("no configz", []change{fail("configz", "plain404")}, "nodes --eviction-hard 100Mi"),
		with("a kubelet that fails", []change{fail("aks-like/proxy", "plain400")}, "nodes", "nodes aks-like", "check"),
		with("endpoints that fail", []change{fail("aks-like/proxy/configz", "plain400"), fail("reserved/proxy/stats", "plain404"),
			fail("metrics.k8s.io", "400")}, "nodes"),
		with("no full Summary", []change{fail(`reserved/proxy/stats/summary($|\?timeout)`, "plain500")}, "nodes reserved"),
		with("no nodes", []change{fail("^/api/v1/nodes", "403"), fail("metrics.k8s.io", "403")}, "pods -A"),
		with("one namespace", []change{fail("^/api/v1/pods", "403")}, "pods -n shop"),
		with("no pods", []change{fail("^/api/v1/pods", "400")}, "nodes"),
		{name: "no holders", recording: "memory/after", changes: []change{fail("^/api/v1/nodes", "400"), fail("events", "403")},
			lines: []string{"why node/reserved"}},
	}
}

func age(by time.Duration) change {
	return func(s *apiserver.Server) error {
		s.Advance(by)
		return nil
	}
}
