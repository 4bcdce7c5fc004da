package advice

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// cautionsOn returns the side effects of an accepted change, and warnings about what may undo the change.
func (a *Advisor) cautionsOn(p *proposal) (cautions []message.Message) {
	add := func(applies bool, caution message.Message) {
		if applies {
			cautions = append(cautions, caution)
		}
	}
	w := p.workload
	first := p.edit().resizes[0]
	add(p.limited != "" && first.to.request == 0, message.AdviceRequestFollowsLimit())
	add(a.snap.IsPast(), message.AdviceChangeIsForThePast())
	add(!w.canRollOut(), howToApply(p))
	add(w.canRollOut() && slices.ContainsFunc(w.nodes(), func(node string) bool { return hasPressureTaint(a.view(node).Node) }),
		message.AdviceMemoryPressureDelays())
	if w.spec != nil {
		add(w.spec.Owner.Name != "", message.AdviceOwnerMayUndo(w.spec.Owner.Kind, w.spec.Owner.Name))
		add(w.spec.Paused && w.spec.Job == nil, message.AdvicePaused())
		add(w.spec.Strategy.Type == string(appsv1.OnDeleteStatefulSetStrategyType), message.AdviceOnDelete())
		add(w.spec.Strategy.Partition > 0, message.AdvicePartition(int(w.spec.Strategy.Partition)))
	}
	switch w.subject.Kind {
	case snapshot.KindReplicaSet, snapshot.KindReplicationController:
		add(true, message.AdviceNoRollout())
	case snapshot.KindCronJob:
		add(true, message.AdviceFromNextRun())
	}
	return append(cautions, a.autoscalersOf(w)...)
}

func howToApply(p *proposal) message.Message {
	w := p.workload
	switch {
	case p.inPlace != nil:
		return message.AdviceResizesInPlace()
	case w.isStandalonePod():
		return message.AdviceRecreatePod()
	case w.subject.Kind == snapshot.KindPod:
		return message.AdviceEditStaticPod()
	case w.subject.Kind == snapshot.KindJob:
		return message.AdviceEditNextJob()
	}
	return message.AdviceEditCustomResource(w.subject.Kind)
}

func (a *Advisor) autoscalersOf(w *workload) (cautions []message.Message) {
	targets := func(namespace string, target snapshot.Owner) bool {
		return w.subject == snapshot.Subject{Kind: target.Kind, Namespace: namespace, Name: target.Name}
	}
	for _, vpa := range a.policies().VerticalAutoscalers {
		if targets(vpa.Namespace, vpa.Target) && vpa.UpdateMode != "Off" {
			cautions = append(cautions, message.AdviceVPAOverrides(vpa.Name))
		}
	}
	for _, hpa := range a.policies().Autoscalers {
		if targets(hpa.Namespace, hpa.Target) && hpa.OnMemory {
			cautions = append(cautions, message.AdviceHPAOnMemory(hpa.Name))
		}
	}
	return cautions
}
