package whatif

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// reliance says what a story rested on.
type reliance struct {
	// manifests is true for a release, which may change any workload.
	manifests bool
	// accounts is true when a pod is to run under a ServiceAccount that no release brings.
	accounts bool
	// kinds are those of the workloads in play.
	kinds []string
	// These are true when a pod was made, a budget asked, a claim used, or a workload known only by its pods.
	creates, budgets, claims, inferred bool
	// refused is true when a controller could not make a pod.
	refused bool
}

// observe notes what a story had to assume, and adds to what it rested on.
func (q *inquiry) observe(story *simulation.Result, on *reliance) {
	for _, p := range story.Pods {
		usesClaim := slices.ContainsFunc(p.Spec.Volumes, func(volume snapshot.Volume) bool { return volume.Claim != "" })
		on.creates = on.creates || p.New
		on.budgets = on.budgets || len(p.Victims) > 0
		on.claims = on.claims || p.Choice != nil && usesClaim
		if p.Provisioned {
			q.notes.Add(message.Caveat("provisioned", "new claims are taken to get their volumes, in the zone of their pod"))
		}
	}
	for _, w := range story.Workloads {
		inPlay := (w.Applied || w.Disrupted) && !w.Foreign && w.Subject.Kind != snapshot.KindPod
		on.inferred = on.inferred || inPlay && w.Inferred
		on.refused = on.refused || w.Blocker != ""
		on.accounts = on.accounts || w.Disrupted && !w.Applied && w.NamesAccount
		if inPlay && !slices.Contains(on.kinds, w.Subject.Kind) {
			on.kinds = append(on.kinds, w.Subject.Kind)
		}
	}
	if story.Unsettled {
		text := fmt.Sprintf("the controllers were still making pods at the limit of %d, so the story is cut short", snapshot.MaxPods)
		q.notes.Add(message.Caveat("unsettled", text))
		q.leaveUndecided(text)
	}
}

// noteWebhooks says where a workload's pods show the work of something that cannot be seen.
func (q *inquiry) noteWebhooks(story *simulation.Result) {
	var injected, enlarged []string
	for _, w := range story.Workloads {
		if w.Injected != nil {
			injected = append(injected, about(w.Subject)+" ("+strings.Join(w.Injected, ", ")+")")
		}
		if w.Enlarged {
			enlarged = append(enlarged, about(w.Subject))
		}
	}
	if injected != nil {
		q.notes.Add(message.Remark("injected", "new pods are taken to get the containers that a webhook gave the running ones: "+
			units.Names(injected)))
	}
	if enlarged != nil {
		q.notes.Add(message.Caveat("enlarged", "new pods request what their template says, which is less than the running ones do; "+
			"if a webhook such as VPA's raises that, they need more room: "+units.Names(enlarged)))
	}
}

// restsOn reports whether the objects of one kind could have changed the story.
func (on reliance) restsOn(read snapshot.Read) bool {
	switch read {
	case snapshot.ReadNamespaces, snapshot.ReadPriorityClasses, snapshot.ReadRuntimeClasses,
		snapshot.ReadLimitRanges, snapshot.ReadQuotas:
		return on.creates
	case snapshot.ReadServiceAccounts:
		return on.accounts && on.creates
	case snapshot.ReadBudgets:
		return on.budgets
	case snapshot.ReadClaims, snapshot.ReadVolumes, snapshot.ReadStorageClasses, snapshot.ReadCSINodes:
		return on.claims
	case snapshot.ReadAutoscalers:
		return on.manifests
	case snapshot.ReadReplicaSets:
		return on.inferred || slices.Contains(on.kinds, snapshot.KindDeployment)
	}
	isOfRead := func(kind string) bool { return strings.ToLower(kind)+"s" == string(read) }
	return on.inferred || slices.ContainsFunc(on.kinds, isOfRead)
}

// noteUnread names the kinds that the snapshot lacks. Those that the story rested on keep any gate from passing.
func (q *inquiry) noteUnread(on reliance) {
	if q.snap.Policies == nil {
		const unread = "priority classes, budgets, quotas, volumes and workloads"
		q.notes.Add(message.Caveat("policies-unread", unreadPrefix+unread))
		q.leaveUndecided(unread + " were not read")
		return
	}
	if q.snap.Dump != nil {
		q.noteUndumped(on)
		return
	}
	var unread []string
	for _, read := range snapshot.PolicyReads() {
		failure := q.snap.Failure(read)
		switch {
		case failure == nil:
			continue
		case failure.Cause == snapshot.NotSaved:
			q.noteOldFormat(on)
			if read == snapshot.ReadServiceAccounts && on.restsOn(read) {
				q.leaveUndecided("this snapshot's format holds no ServiceAccounts")
			}
			continue
		case failure.Cause == snapshot.Forbidden:
			unread = append(unread, string(read))
		default:
			unread = append(unread, string(read)+" ("+failure.Message+")")
		}
		if !q.snap.Has(read) && on.restsOn(read) {
			q.leaveUndecided(string(read) + " could not be listed")
		}
	}
	if unread != nil {
		q.notes.Add(message.Caveat("policies-unread", unreadPrefix+strings.Join(unread, ", ")))
	}
	if on.inferred && q.snap.Failure(snapshot.ReadDeployments) != nil && !q.isOldFormat() {
		q.notes.Add(message.Caveat("workloads-inferred", "without the workloads, "+inferredMeans))
	}
}

const (
	unreadPrefix  = "could not be listed everywhere, so the answer may differ where they apply: "
	inferredMeans = "running pods stand in for their templates and their number"
)

func (q *inquiry) isOldFormat() bool {
	failure := q.snap.Failure(snapshot.ReadDeployments)
	return failure != nil && failure.Cause == snapshot.NotSaved
}

func (q *inquiry) noteOldFormat(on reliance) {
	const lacks = "this snapshot's format holds no workloads, autoscalers, ServiceAccounts or storage classes"
	if on.inferred {
		q.notes.Add(message.Caveat("old-snapshot", lacks+", so "+inferredMeans))
	} else {
		q.notes.Add(message.Remark("old-snapshot", lacks))
	}
}
