package termination

import (
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// longestBackOff is the kubelet's MaxCrashLoopBackOff.
const longestBackOff = 5 * time.Minute

// forgottenExits returns the restarts that nothing explains. The kubelet reads a container's last state from the
// dead container (convertToAPIContainerStatuses), so once that is removed only the count remains.
func (h *history) forgottenExits(record *podRecord, explained []*clue) []*clue {
	// A text or a store may only have left the last state out.
	if record.pod == nil || record.pod.Terminating() || h.pasted() || h.snap.IsPast() {
		return nil
	}
	var clues []*clue
	for i := range record.pod.Containers {
		container := &record.pod.Containers[i]
		if !hasForgottenExit(container) || isRestartExplained(record, container, explained) {
			continue
		}
		c := unexplained("it was restarted, but its status no longer says how it ended")
		c.forgotten = true
		c.container = container.Name
		c.restarts = container.Restarts
		c.when = moment{notBefore: record.pod.Started, notAfter: container.Restarted}
		clues = append(clues, c)
	}
	return clues
}

// hasForgottenExit reports whether the run before the present one has no termination, or one that the kubelet made up.
func hasForgottenExit(container *snapshot.Container) bool {
	earlier := container.Exits
	if _, stopped := finalExit(container); stopped {
		earlier = earlier[:len(earlier)-1]
	}
	isReal := func(exit snapshot.Exit) bool { return exit.Reason != "ContainerStatusUnknown" }
	return container.Restarts > 0 && !slices.ContainsFunc(earlier, isReal)
}

// isRestartExplained reports whether a new spec or a known death accounts for the latest restart.
func isRestartExplained(record *podRecord, container *snapshot.Container, explained []*clue) bool {
	restart := ending{record: record, container: container, exit: snapshot.Exit{Time: container.Restarted}}
	if !container.Restarted.IsZero() && restart.isForNewSpec() {
		return true
	}
	return slices.ContainsFunc(explained, func(death *clue) bool {
		longBefore := container.Restarted.Sub(death.when.time) > longestGrace+longestBackOff
		return sameName(death.container, container.Name) && (death.when.time.IsZero() || !longBefore)
	})
}
