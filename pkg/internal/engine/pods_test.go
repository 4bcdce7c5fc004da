package engine

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
)

type sourceWithoutEvents struct{ source.Source }

func (sourceWithoutEvents) History(context.Context, string, string) (*snapshot.Snapshot, error) {
	return nil, errors.New("the connection was reset")
}

func TestAWatchKeepsSayingThatTheEventsOfARestartAreUnread(t *testing.T) {
	now := time.Now()
	pod := &snapshot.Pod{Containers: []snapshot.Container{{Restarts: 1, Exits: []snapshot.Exit{{Code: 137, Time: now.Add(-time.Minute)}}}}}
	memory := &podMemory{}
	for round := range 2 {
		q := Engine{Source: sourceWithoutEvents{}}.newInquiry()
		q.pod = memory
		if kill := q.lastKill(t.Context(), pod, now); kill != nil || len(q.notes) != 1 {
			t.Errorf("round %d has the kill %v and the notes %v", round, kill, q.notes)
		}
	}
}
