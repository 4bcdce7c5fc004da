package inspect

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/advice"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// This file chooses the command that follows each answer. An empty command means that there is nothing to do.

// command returns one of our commands about a resource.
func (b *builder) command(resource string, args ...string) string {
	if resource != string(eviction.Memory) {
		args = append(args, "--resource", resource)
	}
	return message.TargetOf(b.snap).HeadroomCommand(args...)
}

func (b *builder) planForNode(name string) string {
	return message.TargetOf(b.snap).HeadroomCommand("plan", "node/"+name)
}

// afterNodes takes the nodes worst first.
func (b *builder) afterNodes(nodes []*report.Node) string {
	i := slices.IndexFunc(nodes, func(n *report.Node) bool {
		return n.NotApplicable == "" && (n.State != report.OK || n.KubeletError != "" || n.Forecast != "")
	})
	if evicting := slices.IndexFunc(nodes, func(n *report.Node) bool { return n.State == report.Evicting }); evicting >= 0 {
		i = evicting
	}
	if i < 0 {
		return message.TargetOf(b.snap).HeadroomCommand("check")
	}
	return b.command(shortResource(nodes[i]), "nodes", message.SafeName(nodes[i].Metadata.Name))
}

// shortResource returns the resource in question, unless only another resource is short.
func shortResource(node *report.Node) string {
	if i := slices.IndexFunc(node.Resources, report.Gauge.Short); i >= 0 && !node.Focus().Short() {
		return node.Resources[i].Name
	}
	return node.Resource
}

func (b *builder) afterNode(node *report.Node) string {
	isMemory := node.Resource == string(eviction.Memory)
	switch resource := shortResource(node); {
	case resource != node.Resource:
		return b.command(resource, "nodes", message.SafeName(node.Metadata.Name))
	case isMemory && (node.Focus().Short() || node.Focus().NoThreshold || node.Forecast != "") && !b.snap.IsPast():
		return b.planForNode(node.Metadata.Name)
	}
	return b.afterPods(node.Queue)
}

// afterPods leads to the first pod that is over its request.
func (b *builder) afterPods(pods []report.Pod) string {
	i := slices.IndexFunc(pods, func(pod report.Pod) bool { return pod.OverageBytes != nil && *pod.OverageBytes > 0 && !pod.Exempt })
	if i < 0 {
		return ""
	}
	return b.command(pods[i].Resource, "pod", message.SafeName(pods[i].Metadata.Name), "-n", pods[i].Metadata.Namespace)
}

func (b *builder) afterPod(pod *report.Pod, advisor *advice.Advisor) string {
	switch {
	case pod.Unranked == report.Unscheduled:
		return message.TargetOf(b.snap).HeadroomCommand("fit", message.SafeName(pod.Metadata.Name), "-n", pod.Metadata.Namespace)
	case pod.Host != nil && pod.Death == nil && !pod.Exempt && shortResource(pod.Host) != pod.Resource:
		return b.command(shortResource(pod.Host), "pod", message.SafeName(pod.Metadata.Name), "-n", pod.Metadata.Namespace)
	case b.snap.IsPast() || pod.Advice == nil && pod.Death == nil:
		return ""
	case pod.Advice != nil && pod.Advice.First != nil && pod.Advice.First.Node == pod.Node:
		return b.planForNode(pod.Advice.First.Node)
	case advisor != nil && (pod.Advice != nil && pod.Advice.Changes != nil || pod.Death != nil && pod.Death.Changes != nil):
		return advisor.PlanCommand(snapshot.Ref(pod.Metadata.Ref()))
	case pod.LastKill != nil && pod.LastKill.Container != "":
		return message.TargetOf(b.snap).ReadCommand("logs", message.SafeName(pod.Metadata.Name), "-n", pod.Metadata.Namespace,
			"-c", message.SafeName(pod.LastKill.Container), "--previous")
	}
	return ""
}
