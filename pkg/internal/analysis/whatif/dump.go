package whatif

import (
	"fmt"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// requireDumped lets a dump be partial, so long as it has some nodes and some pods.
func requireDumped(snap *snapshot.Snapshot) error {
	for _, read := range []snapshot.Read{snapshot.ReadNodes, snapshot.ReadPods} {
		if failure := snap.Failure(read); failure != nil && failure.Cause != snapshot.PartlyDumped {
			return fmt.Errorf("a what-if needs the nodes and their pods, and %s", message.DumpLacks(failure))
		}
	}
	return nil
}

// notePartialDump keeps any gate from passing, as the pods that a dump lacks may hold the room that seems free.
func (q *inquiry) notePartialDump() {
	for _, read := range []snapshot.Read{snapshot.ReadNodes, snapshot.ReadPods} {
		if failure := q.snap.Failure(read); failure != nil {
			// The id is that of the views' note, whose place this takes.
			q.notes.Add(message.Caveat(string(read)+"-not-dumped", "free room and victims may be wrong, as "+message.DumpLacks(failure)))
			q.leaveUndecided(failure.Message)
		}
	}
}

// noteUndumped names the kinds that a dump lacks and that the story rested on. A dump cannot tell them from kinds with no objects.
func (q *inquiry) noteUndumped(on reliance) {
	var reads []snapshot.Read
	var names []string
	for _, read := range snapshot.PolicyReads() {
		if failure := q.snap.Failure(read); failure != nil && on.restsOnUndumped(read) {
			reads = append(reads, read)
			names = append(names, string(read))
			q.leaveUndecided(failure.Message)
		}
	}
	if reads != nil {
		q.notes.Add(message.Caveat("policies-not-dumped", "the answer may differ where these apply, as the dump may lack them: "+
			strings.Join(names, ", ")+"; '"+message.DumpCommand(reads...)+"' dumps any that there are"))
	}
	if on.inferred {
		q.notes.Add(message.Caveat("workloads-inferred", "where the dump lacks a workload, "+inferredMeans))
	}
	if q.snap.Dump.VersionAssumed && q.snap.ServerVersion != "" {
		q.notes.Add(message.Remark("version-assumed", "the control plane is taken to be "+q.snap.ServerVersion+", as the newest kubelet is"))
	}
}

// restsOnUndumped goes easy on runtime classes, which no support bundle holds. Their lack can only have a pod refused.
func (on reliance) restsOnUndumped(read snapshot.Read) bool {
	if read == snapshot.ReadRuntimeClasses {
		return on.refused
	}
	return on.restsOn(read)
}
