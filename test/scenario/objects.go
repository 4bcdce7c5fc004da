package scenario

import (
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// mostScaling is the most replicas that a release adds to a workload.
const mostScaling = 2

type fields = map[string]any

// object goes through JSON, as an Unstructured holds only JSON's own types.
func object(apiVersion, kind string, metadata, spec fields) *unstructured.Unstructured {
	var o unstructured.Unstructured
	content, err := json.Marshal(fields{"apiVersion": apiVersion, "kind": kind, "metadata": metadata, "spec": spec})
	if err == nil {
		err = o.UnmarshalJSON(content)
	}
	if err != nil {
		panic(err)
	}
	return &o
}

func mebibytes(n int) string { return fmt.Sprintf("%dMi", n) }

func (w *workload) labels() fields   { return fields{"app": w.name} }
func (w *workload) selector() fields { return fields{"matchLabels": w.labels()} }

func (w *workload) object() *unstructured.Unstructured {
	metadata := fields{"name": w.name}
	pod := w.podSpec()
	spec := fields{"template": fields{"metadata": fields{"labels": w.labels()}, "spec": pod}}
	switch w.kind {
	case "Pod":
		metadata["labels"] = w.labels()
		return object("v1", w.kind, metadata, pod)
	case "Job":
		pod["restartPolicy"] = "Never"
		return object("batch/v1", w.kind, metadata, spec)
	case "Deployment":
		spec["replicas"] = w.replicas
		if w.strategy != nil {
			spec["strategy"] = w.strategy
		}
		if w.disk {
			pod["volumes"] = []fields{{"name": "data", "persistentVolumeClaim": fields{"claimName": w.claimName(0)}}}
		}
	case "StatefulSet":
		spec["replicas"] = w.replicas
		if w.parallel {
			spec["podManagementPolicy"] = "Parallel"
		}
		if w.disk {
			spec["volumeClaimTemplates"] = []fields{{"metadata": fields{"name": "data"}, "spec": claimSpec()}}
		}
	case "DaemonSet":
		if w.strategy != nil {
			spec["updateStrategy"] = w.strategy
		}
	}
	spec["selector"] = w.selector()
	return object("apps/v1", w.kind, metadata, spec)
}

func (w *workload) podSpec() fields {
	containers := []fields{w.container("c", w.memory, w.limit, w.uses)}
	if s := w.sidecar; s != nil {
		containers = append(containers, w.container("proxy", s.memory, s.limit, s.uses))
	}
	spec := fields{"containers": containers}
	if w.class != "" {
		spec["priorityClassName"] = w.class
	}
	if w.antiAffinity {
		terms := []fields{{"labelSelector": w.selector(), "topologyKey": corev1.LabelHostname}}
		spec["affinity"] = fields{"podAntiAffinity": fields{"requiredDuringSchedulingIgnoredDuringExecution": terms}}
	}
	return spec
}

func (w *workload) container(name string, request, limit, uses int) fields {
	resources := fields{"requests": fields{"memory": mebibytes(request), "cpu": fmt.Sprintf("%dm", w.cpu)}}
	if limit > 0 {
		resources["limits"] = fields{"memory": mebibytes(limit)}
	}
	container := fields{"name": name, "image": w.image, "resources": resources}
	if uses > 0 {
		container["args"] = []string{fmt.Sprint(uses)}
	}
	return container
}

func (w *workload) budgetObject() *unstructured.Unstructured {
	spec := fields{"selector": w.selector()}
	for key, value := range w.budget {
		spec[key] = value
	}
	return object("policy/v1", "PodDisruptionBudget", fields{"name": w.name}, spec)
}

func quotaObject(hard fields) *unstructured.Unstructured {
	return object("v1", "ResourceQuota", fields{"name": "team"}, fields{"hard": hard})
}

func (w *workload) claimName(ordinal int) string { return fmt.Sprintf("data-%s-%d", w.name, ordinal) }

func claimSpec() fields {
	return fields{"accessModes": []string{"ReadWriteOnce"}, "storageClassName": "", "resources": fields{"requests": fields{"storage": "1Gi"}}}
}

// disks returns a workload's volumes and claims. No provisioner runs, so a StatefulSet also has those that it may scale into.
func (d *drawing) disks(w *workload) []*unstructured.Unstructured {
	if !w.disk {
		return nil
	}
	claims := w.replicas
	if w.kind == "StatefulSet" && !d.drain {
		claims += mostScaling
	}
	var objects []*unstructured.Unstructured
	for ordinal := range claims {
		name := w.claimName(ordinal)
		volume := fields{
			"accessModes": []string{"ReadWriteOnce"},
			"capacity":    fields{"storage": "1Gi"},
			"claimRef":    fields{"namespace": "default", "name": name},
			"csi":         fields{"driver": "disk.lab.test", "volumeHandle": name},
		}
		if w.zonal && ordinal < len(w.nodes) {
			inZone := fields{"key": corev1.LabelTopologyZone, "operator": "In", "values": []string{d.zones[w.nodes[ordinal]]}}
			volume["nodeAffinity"] = fields{"required": fields{"nodeSelectorTerms": []fields{{"matchExpressions": []fields{inZone}}}}}
		}
		objects = append(objects,
			object("v1", "PersistentVolume", fields{"name": name}, volume),
			object("v1", "PersistentVolumeClaim", fields{"name": name}, claimSpec()))
	}
	return objects
}
