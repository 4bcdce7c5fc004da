package termination

import (
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// longestBackOff is the kubelet's MaxCrashLoopBackOff.
const longestBackOff = 5 * time.Minute

// unexplainedRestarts returns the restarts for which no last state and no other cause is known.
// The kubelet reads a container's last state from the terminated container (convertToAPIContainerStatuses).
// After that container is removed, only the restart count remains.
func (ix *index) unexplainedRestarts(record *podRecord, explained []*observation) []*observation {
	// A pasted text or Prometheus may omit a last state that the pod's status did have.
	if record.pod == nil || record.pod.Terminating() || ix.pasted() || ix.snap.IsPast() {
		return nil
	}
	var observations []*observation
	for i := range record.pod.Containers {
		container := &record.pod.Containers[i]
		if !hasLostLastState(container) || isRestartExplained(record, container, explained) {
			continue
		}
		obs := unknownCause(message.EvidenceLastStateLost(), "")
		obs.lastStateLost = true
		obs.container = container.Name
		obs.restarts = container.Restarts
		obs.when = moment{notBefore: record.pod.Started, notAfter: container.Restarted}
		observations = append(observations, obs)
	}
	return observations
}

// hasLostLastState reports whether a restarted container has no last state, or only the kubelet's placeholder ContainerStatusUnknown.
func hasLostLastState(container *snapshot.Container) bool {
	earlier := container.Exits
	if _, stopped := finalExit(container); stopped {
		earlier = earlier[:len(earlier)-1]
	}
	isReal := func(exit snapshot.Exit) bool { return exit.Reason != "ContainerStatusUnknown" }
	return container.Restarts > 0 && !slices.ContainsFunc(earlier, isReal)
}

// isRestartExplained reports whether a change of the spec or a known termination explains the container's latest restart.
func isRestartExplained(record *podRecord, container *snapshot.Container, explained []*observation) bool {
	restart := containerExit{record: record, container: container, exit: snapshot.Exit{Time: container.Restarted}}
	if !container.Restarted.IsZero() && restart.isForNewSpec() {
		return true
	}
	return slices.ContainsFunc(explained, func(known *observation) bool {
		longBefore := container.Restarted.Sub(known.when.time) > longestGrace+longestBackOff
		return sameName(known.container, container.Name) && (known.when.time.IsZero() || !longBefore)
	})
}
