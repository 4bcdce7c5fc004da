package cluster

import (
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/kubeapi"
)

func TestAListMayHoldAsManyPodsAsASnapshot(t *testing.T) {
	if kubeapi.MaxObjects != snapshot.MaxPods {
		t.Errorf("a list may hold %d, and a snapshot %d", kubeapi.MaxObjects, snapshot.MaxPods)
	}
}
