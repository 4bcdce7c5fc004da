package main

import (
	"fmt"
	"strings"
	"time"
)

const (
	podsPerNode = 30
	nodeBytes   = 32 << 30
	namespaces  = 20
)

// cluster is a made-up cluster of like nodes in three zones, evenly filled with Deployments.
type cluster struct {
	nodes, replicas, percentFull       int
	antiAffinity, budgets, equalStarts bool
}

// snapshot writes format version 1, which every release can open, so that they can be compared.
func (c cluster) snapshot() []byte {
	var nodes, pods, budgets []string
	for i := range c.nodes {
		nodes = append(nodes, fmt.Sprintf(`{"name": "node-%04[1]d",
			"labels": {"kubernetes.io/hostname": "node-%04[1]d", "topology.kubernetes.io/zone": "%[2]c"},
			"allocatable": {"cpu": 16000, "memory": %[3]d, "other": {"pods": 110}},
			"conditions": [{"type": "Ready", "status": "True"}]}`, i, 'a'+i%3, nodeBytes))
	}
	for i := range c.nodes * podsPerNode {
		app := i / c.replicas
		pods = append(pods, c.pod(i, app))
		if c.budgets && i%c.replicas == 0 {
			budgets = append(budgets, fmt.Sprintf(`{"namespace": "team-%d", "name": "app-%[2]d", "allowed": 1,
				"selector": {"matchLabels": {"app": "app-%[2]d"}}}`, app%namespaces, app))
		}
	}
	return fmt.Appendf(nil, `{"kind": "HeadroomSnapshot", "formatVersion": 1, "takenAt": "2026-06-01T00:00:00Z",
		"nodes": [%s], "pods": [%s], "policies": {"priorityClasses": [{"name": "high", "value": 1000}], "budgets": [%s]}}`,
		strings.Join(nodes, ","), strings.Join(pods, ","), strings.Join(budgets, ","))
}

func (c cluster) pod(number, app int) string {
	started := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	if !c.equalStarts {
		started = started.Add(time.Duration(number) * time.Second)
	}
	affinity := "null"
	if c.antiAffinity {
		affinity = fmt.Sprintf(`{"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [
			{"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": "app-%d"}}}]}}`, app)
	}
	return fmt.Sprintf(`{"namespace": "team-%[1]d", "name": "app-%[2]d-abc-%[3]d", "uid": "%[3]d", "node": "node-%04[4]d",
		"labels": {"app": "app-%[2]d", "pod-template-hash": "abc"}, "owner": {"kind": "ReplicaSet", "name": "app-%[2]d-abc"},
		"containers": [{"name": "app", "running": true, "requests": {"cpu": 100, "memory": %[5]d}}],
		"placement": {"affinity": %[6]s, "tolerations": [
			{"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}]},
		"phase": "Running", "ready": true, "started": %[7]q}`,
		app%namespaces, app, number, number%c.nodes, nodeBytes/100*c.percentFull/podsPerNode, affinity, started.Format(time.RFC3339))
}
