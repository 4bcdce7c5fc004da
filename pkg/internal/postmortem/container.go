package postmortem

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	exitSIGKILL = 137
	onlySIGKILL = "exit code 137 is any SIGKILL: an OOM kill, a failed probe, or a shutdown that outlasted its grace period"
)

// containerVerdicts finds each container's latest death, whether or not it has been restarted since.
// end is the verdict on the whole pod, if there is one.
func (h *history) containerVerdicts(record *podRecord, end *verdict, asked bool) []*verdict {
	if record.pod == nil {
		return nil
	}
	var verdicts []*verdict
	for i := range record.pod.Containers {
		container := &record.pod.Containers[i]
		for _, exit := range slices.Backward(container.Exits) {
			if isPartOfEnd(exit, record.pod, end) {
				continue
			}
			if v := h.exitVerdict(record, container, exit, asked); v != nil {
				verdicts = append(verdicts, v)
				break
			}
		}
	}
	return verdicts
}

// isPartOfEnd recognises the kill that ends an evicted or deleted pod, which is no death of its own.
func isPartOfEnd(exit snapshot.Exit, pod *snapshot.Pod, end *verdict) bool {
	if end == nil {
		return pod.Terminating() && exit.Reason != "OOMKilled"
	}
	wellBefore := exit.Time.Before(end.death.Time.Add(-time.Minute))
	return pod.Terminating() || !wellBefore
}

// exitVerdict returns nil for an exit that is not worth telling.
func (h *history) exitVerdict(record *podRecord, container *snapshot.Container, exit snapshot.Exit, asked bool) *verdict {
	v := h.oomVerdict(record.pod, container, exit)
	if v == nil {
		failed := exit.Code != 0 && exit.Reason != "ContainerStatusUnknown"
		ofInterest := asked || exit.Code == exitSIGKILL
		if !failed || !ofInterest {
			return nil
		}
		v = newVerdict()
		v.death.Evidence = exitEvidence(record, exit)
	}
	v.death.Time = exit.Time
	v.death.Message = exit.Reason
	v.death.Container = container.Name
	v.death.Restarts = container.Restarts
	return v
}

// oomVerdict tells whose memory ran out, or returns nil if nothing points to the OOM killer.
func (h *history) oomVerdict(pod *snapshot.Pod, container *snapshot.Container, exit snapshot.Exit) *verdict {
	limit := memoryLimit(pod, container)
	oomKilled := exit.Reason == "OOMKilled"
	killed := oomKilled || exit.Code == exitSIGKILL

	v := newVerdict()
	switch {
	case oomKilled && limit == 0:
		v.setCause(report.CauseNodeOOM, report.Certain)
		v.death.Evidence = "it was OOM-killed and has no limit, so the node or the pods' cgroup ran out"
	case killed && h.systemOOMNear(pod.Node, exit.Time):
		v.setCause(report.CauseNodeOOM, report.Likely)
		v.death.Evidence = "it was killed as the node reported SystemOOM"
	case oomKilled:
		v.setCause(report.CauseOOMKilled, report.Likely)
		v.death.Evidence = "it was OOM-killed, it has a limit, and no event shows the node running out"
		v.death.LimitBytes = &limit
	default:
		return nil
	}
	v.death.Resource = "memory"
	v.death.RequestBytes = &container.Requests.Memory
	return v
}

// memoryLimit returns the container's own limit, or failing that its pod's, or zero.
func memoryLimit(pod *snapshot.Pod, container *snapshot.Container) int64 {
	limit := container.InForce().Limits.Memory
	if limit == 0 && pod.PodLevel != nil {
		return pod.PodLevel.Limits.Memory
	}
	return limit
}

// exitEvidence says what little is known of an exit that was no OOM kill.
func exitEvidence(record *podRecord, exit snapshot.Exit) string {
	kill := record.lastEvent(withReason("Killing"))
	failedProbe := kill != nil && strings.Contains(kill.Message, "probe") && within(2*time.Minute, exit.Time, kill.Time)
	switch {
	case failedProbe:
		return "the kubelet restarted it: " + kill.Message
	case exit.Code == exitSIGKILL:
		return onlySIGKILL
	}
	return fmt.Sprintf("its process exited with code %d; nothing shows an eviction or an OOM kill", exit.Code)
}
