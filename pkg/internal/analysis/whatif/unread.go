package whatif

import (
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// dependencies says which kinds of object could have changed the result of a simulation.
type dependencies struct {
	// manifests is true for a release, which may change any workload.
	manifests bool
	// accounts is true if a pod runs under a ServiceAccount that is not in the manifests.
	accounts bool
	// kinds are those of the workloads that were applied or lost a pod.
	kinds []string
	// creates is true if a pod was created, and refused if a controller could not create one.
	creates, refused bool
	// budgets is true if a PodDisruptionBudget could apply, and claims if a scheduled pod uses a PersistentVolumeClaim.
	budgets, claims bool
	// inferred is true if a workload is known only from its pods.
	inferred bool
}

// include reports whether the objects of one resource could have changed the result.
func (d dependencies) include(read snapshot.Read) bool {
	switch read {
	case snapshot.ReadNamespaces, snapshot.ReadPriorityClasses, snapshot.ReadRuntimeClasses,
		snapshot.ReadLimitRanges, snapshot.ReadQuotas:
		return d.creates
	case snapshot.ReadServiceAccounts:
		return d.accounts && d.creates
	case snapshot.ReadBudgets:
		return d.budgets
	case snapshot.ReadClaims, snapshot.ReadVolumes, snapshot.ReadStorageClasses, snapshot.ReadCSINodes:
		return d.claims
	case snapshot.ReadAutoscalers:
		return d.manifests
	case snapshot.ReadReplicaSets:
		return d.inferred || slices.Contains(d.kinds, snapshot.KindDeployment)
	}
	isOfRead := func(kind string) bool { return strings.ToLower(kind)+"s" == string(read) }
	return d.inferred || slices.ContainsFunc(d.kinds, isOfRead)
}

// includeUndumped is like include, but makes an exception for RuntimeClasses, which no support bundle holds.
// A missing RuntimeClass can only cause a pod to be refused.
func (d dependencies) includeUndumped(read snapshot.Read) bool {
	if read == snapshot.ReadRuntimeClasses {
		return d.refused
	}
	return d.include(read)
}

// notePartialDump keeps --fail-on from passing if a dump lacks some nodes or pods. The missing pods may use the room that seems free.
// Each note has the id of the node views' note on the same gap, and so replaces that note.
func (q *question) notePartialDump() {
	if failure := q.snap.Failure(snapshot.ReadNodes); failure != nil {
		q.notes.Add(message.SimNodesNotDumped(message.IncompleteDump(failure)))
		q.leaveUndecided(message.SimKindNotDumped(failure.Message))
	}
	if failure := q.snap.Failure(snapshot.ReadPods); failure != nil {
		q.notes.Add(message.SimPodsNotDumped(message.IncompleteDump(failure)))
		q.leaveUndecided(message.SimKindNotDumped(failure.Message))
	}
}

// noteUnread names the resources that the snapshot lacks. Those that could have changed the result keep --fail-on from passing.
func (q *question) noteUnread(deps dependencies) {
	if q.snap.Policies == nil {
		q.noteUndecided(message.SimNoPoliciesRead())
		return
	}
	var unlisted, undumpedNames []string
	var undumped []snapshot.Read
	for _, read := range snapshot.PolicyReads() {
		switch failure := q.snap.Failure(read); {
		case failure == nil:
		case failure.MissingFromDump():
			// A dump does not show whether a resource is missing or has no objects, so the note names only those that matter.
			if deps.includeUndumped(read) {
				undumped, undumpedNames = append(undumped, read), append(undumpedNames, string(read))
				q.leaveUndecided(message.SimKindNotDumped(failure.Message))
			}
		case failure.Cause == snapshot.NotSaved:
			q.noteNotSaved(read, deps)
		default:
			unlisted = append(unlisted, describeUnlisted(read, failure))
			if !q.snap.Has(read) && deps.include(read) {
				q.leaveUndecided(message.SimKindUnlisted(string(read)))
			}
		}
	}
	if unlisted != nil {
		q.notes.Add(message.SimPoliciesUnread(unlisted))
	}
	if undumped != nil {
		q.notes.Add(message.SimPoliciesNotDumped(undumpedNames, message.DumpCommand(undumped...)))
	}
	q.noteInferred(deps)
}

func describeUnlisted(read snapshot.Read, failure *snapshot.Failure) string {
	if failure.Cause == snapshot.Forbidden {
		return string(read)
	}
	return string(read) + " (" + failure.Message + ")"
}

// noteNotSaved handles a resource that the snapshot file's older format does not hold.
func (q *question) noteNotSaved(read snapshot.Read, deps dependencies) {
	if deps.inferred {
		q.notes.Add(message.SimOldSnapshotInferred())
	} else {
		q.notes.Add(message.SimOldSnapshot())
	}
	if read == snapshot.ReadServiceAccounts && deps.include(read) {
		q.leaveUndecided(message.SimNoServiceAccounts())
	}
}

// noteInferred says what was inferred in place of the workloads and of the control plane's version.
func (q *question) noteInferred(deps dependencies) {
	failure, dump := q.snap.Failure(snapshot.ReadDeployments), q.snap.Dump
	// A dump may lack a single workload without any sign of it. For an older format, noteNotSaved has already added a note.
	if deps.inferred && (dump != nil || failure != nil && failure.Cause != snapshot.NotSaved) {
		q.notes.Add(message.SimWorkloadsInferred())
	}
	if dump != nil && dump.VersionAssumed && q.snap.ServerVersion != "" {
		q.notes.Add(message.SimVersionAssumed(q.snap.ServerVersion))
	}
}
