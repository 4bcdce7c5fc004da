package advice

import (
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// cautionsOn says what else follows from an accepted change, and what may undo it.
func (a *Advisor) cautionsOn(p *proposal) (cautions []string) {
	add := func(applies bool, caution string) {
		if applies {
			cautions = append(cautions, caution)
		}
	}
	w := p.workload
	first := p.edit().resizes[0]
	add(p.limited != "" && first.to.request == 0, "with no request of its own, it will request as much as its limit")
	add(a.snap.IsPast(), "this is what it needed then, so there is no command")
	add(!w.rolls(), howToApply(p))
	add(w.rolls() && slices.ContainsFunc(w.nodes(), func(node string) bool { return isPressed(a.view(node).Node) }),
		"a node's MemoryPressure keeps its new pods off it for some minutes yet")
	if w.spec != nil {
		add(w.spec.Owner.Name != "", "it belongs to "+w.spec.Owner.Kind+" "+w.spec.Owner.Name+", which may undo this; change that instead")
		add(w.spec.Paused && w.spec.Job == nil, "it is paused, so its pods stay as they are until it is resumed")
		add(w.spec.Strategy.Type == string(appsv1.OnDeleteStatefulSetStrategyType), "its strategy is OnDelete, so each pod changes when you delete it")
		add(w.spec.Strategy.Partition > 0, "its partition keeps the pods under ordinal "+strconv.Itoa(int(w.spec.Strategy.Partition))+" as they are")
	}
	switch w.subject.Kind {
	case snapshot.KindReplicaSet, snapshot.KindReplicationController:
		add(true, "each pod changes when you delete it")
	case snapshot.KindCronJob:
		add(true, "it holds from the next run")
	}
	return append(cautions, a.autoscalersOf(w)...)
}

func howToApply(p *proposal) string {
	w := p.workload
	switch {
	case p.inPlace != nil:
		return "this resizes the pod in place; put the figures in its manifest too"
	case w.isBare():
		return "it has no controller and cannot be resized without a restart, so create it again with these values"
	case w.subject.Kind == snapshot.KindPod:
		return "it is a static pod, so set this in its manifest on the node"
	case w.subject.Kind == snapshot.KindJob:
		return "a Job's template cannot be changed, so set this for its next run"
	}
	return "its controller is not built in, so set this in the " + w.subject.Kind
}

func (a *Advisor) autoscalersOf(w *workload) (cautions []string) {
	targets := func(namespace string, target snapshot.Owner) bool {
		return w.subject == snapshot.Subject{Kind: target.Kind, Namespace: namespace, Name: target.Name}
	}
	for _, vpa := range a.policies().VerticalAutoscalers {
		if targets(vpa.Namespace, vpa.Target) && vpa.UpdateMode != "Off" {
			cautions = append(cautions, "VerticalPodAutoscaler (VPA) "+vpa.Name+" sets its pods' figures over the template's; bound it with minAllowed and maxAllowed")
		}
	}
	for _, hpa := range a.policies().Autoscalers {
		if targets(hpa.Namespace, hpa.Target) && hpa.OnMemory {
			cautions = append(cautions, "HorizontalPodAutoscaler (HPA) "+hpa.Name+" scales it by memory; against a larger request it may run fewer replicas")
		}
	}
	return cautions
}
