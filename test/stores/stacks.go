package stores

import (
	"slices"
	"strings"
)

// Relabel turns a sample of the lab's Prometheus, which keeps everything, into those that another would have.
type Relabel func(Sample) []Sample

// Apply relabels every sample, by each in turn.
func Apply(samples []Sample, steps ...Relabel) []Sample {
	for _, step := range steps {
		var next []Sample
		for _, sample := range samples {
			next = append(next, step(sample)...)
		}
		samples = next
	}
	return samples
}

// Drop leaves out the samples that match.
func Drop(matches func(Sample) bool) Relabel {
	return func(s Sample) []Sample {
		if matches(s) {
			return nil
		}
		return []Sample{s}
	}
}

// Every keeps the first sample of each series in each interval of that many seconds.
func Every(seconds int) Relabel {
	type slot struct {
		series string
		number int
	}
	seen := map[slot]bool{}
	return Drop(func(s Sample) bool {
		key := slot{s.Series(), int(s.Time) / seconds}
		defer func() { seen[key] = true }()
		return seen[key]
	})
}

func (s Sample) from(path string) bool { return s.Labels["metrics_path"] == path }

func (s Sample) isKubelets() bool { return s.Labels["job"] == "kubelet" }

// byHostname labels a kubelet's target as node discovery does. Only kubelet_node_name has a node label of its own.
func (s Sample) byHostname() Sample {
	node := s.Labels["node"]
	if s.Name != "kubelet_node_name" {
		s = s.With("node", "")
	}
	return s.With("instance", node, "kubernetes_io_hostname", node)
}

// KubePrometheusStack drops every cgroup that is no pod's, and does not scrape /metrics/resource.
func KubePrometheusStack() Relabel {
	return Drop(func(s Sample) bool {
		outsidePods := s.Labels["id"] != "" && s.Labels["pod"] == ""
		return outsidePods || s.from("/metrics/resource") || strings.HasPrefix(s.Name, "container_spec")
	})
}

// PrometheusChart names a node in instance, and stamps kube-state-metrics' own node on its rows.
func PrometheusChart() Relabel {
	return func(s Sample) []Sample {
		switch node := s.Labels["node"]; {
		case s.from("/metrics/resource"):
			return nil
		case s.isKubelets():
			s = s.byHostname().With("metrics_path", "")
		case s.Labels["job"] == "kube-state-metrics" && node == "":
			s = s.With("node", "the-node-of-kube-state-metrics")
		}
		return []Sample{s}
	}
}

// VictoriaMetricsStack removes id, name and uid, so that the cgroups outside the pods merge into one series.
func VictoriaMetricsStack() Relabel {
	return func(s Sample) []Sample {
		if s.isKubelets() {
			s = s.byHostname()
		}
		return []Sample{s.With("id", "", "name", "", "uid", "")}
	}
}

// GrafanaMonitoring keeps a list of names, and only the containers' rows of cAdvisor.
func GrafanaMonitoring() Relabel {
	unlisted := []string{
		"kubelet_evictions", "pod_memory_working_set_bytes", "kube_pod_status_qos_class", "kube_pod_overhead_memory_bytes",
		"kube_pod_container_status_last_terminated_exitcode", "kube_pod_status_disruption_reason", "container_spec_memory_limit_bytes",
	}
	return func(s Sample) []Sample {
		noContainer := s.Labels["container"] == "" || s.Labels["image"] == ""
		if slices.Contains(unlisted, s.Name) || strings.HasPrefix(s.Name, "container_") && noContainer || s.Labels["job"] == "node-exporter" {
			return nil
		}
		return []Sample{s.With("cluster", "lab")}
	}
}

// Replicated has a second replica scrape everything a little later, with no deduplication.
func Replicated() Relabel {
	return func(s Sample) []Sample {
		second := s.With("prometheus_replica", "prometheus-1")
		second.Time += 3
		return []Sample{s.With("prometheus_replica", "prometheus-0"), second}
	}
}

// Unhonoured scrapes kube-state-metrics without honor_labels.
func Unhonoured() Relabel {
	return func(s Sample) []Sample {
		if s.Labels["job"] != "kube-state-metrics" {
			return []Sample{s}
		}
		for name, own := range map[string]string{"namespace": "monitoring", "pod": "kube-state-metrics-0", "container": "main"} {
			s = s.With("exported_"+name, s.Labels[name], name, own)
		}
		return []Sample{s}
	}
}
