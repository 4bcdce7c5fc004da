package whatif

import (
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

func TestResumingAWorkloadIsAChangeOnlyIfItCreatesPods(t *testing.T) {
	for _, created := range []bool{true, false} {
		pod := &simulation.Pod{Spec: &snapshot.Pod{}, New: created, State: simulation.Ready}
		w := &simulation.Workload{Existed: true, Resumes: true, Replicas: 1, Ready: 1, After: []*simulation.Pod{pod}}
		pod.Workload = w
		if outcome, _ := outcomeOf(w); (outcome == report.Completes) != created {
			t.Errorf("with a new pod %t: got %s", created, outcome)
		}
	}
}
