package simulation

import (
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

func TestAPodIsFoundDespiteANegativeStartOrdinal(t *testing.T) {
	w := &workload{spec: &snapshot.Workload{Name: "db", Replicas: 1, Stateful: &snapshot.Stateful{FirstOrdinal: -3}}}
	w.pods = []*pod{{state: Ready, ordinal: ordinalOf(w.nameAt(0))}}
	if replicas, condemned := w.byOrdinal(); replicas[0] == nil || condemned != nil {
		t.Errorf("%s is not found, so it would be made again for ever", w.nameAt(0))
	}
}
