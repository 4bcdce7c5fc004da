package whatif

import (
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// observe adds notes on what a simulation had to assume, and adds to deps what its result depends on.
func (q *question) observe(result *simulation.Result, deps *dependencies) {
	for _, p := range result.Pods {
		usesClaim := slices.ContainsFunc(p.Spec.Volumes, func(volume snapshot.Volume) bool { return volume.Claim != "" })
		deps.creates = deps.creates || p.New
		deps.budgets = deps.budgets || len(p.Victims) > 0
		deps.claims = deps.claims || p.Choice != nil && usesClaim
		if p.Provisioned {
			q.notes.Add(message.SimProvisioned())
		}
	}
	for _, w := range result.Workloads {
		affected := (w.Applied || w.Disrupted) && !w.CustomController && w.Subject.Kind != snapshot.KindPod
		deps.inferred = deps.inferred || affected && w.Inferred
		deps.refused = deps.refused || !w.Blocked.IsZero()
		deps.accounts = deps.accounts || w.Disrupted && !w.Applied && w.NamesAccount
		if affected && !slices.Contains(deps.kinds, w.Subject.Kind) {
			deps.kinds = append(deps.kinds, w.Subject.Kind)
		}
	}
	if result.HitPodLimit {
		q.noteUndecided(message.SimUnsettled(snapshot.MaxPods))
	}
}

// noteWebhooks names the workloads whose running pods differ from their template, probably because of a mutating webhook.
func (q *question) noteWebhooks(result *simulation.Result) {
	var injected, enlarged []string
	for _, w := range result.Workloads {
		if w.Injected != nil {
			injected = append(injected, kindAndName(w.Subject)+" ("+strings.Join(w.Injected, ", ")+")")
		}
		if w.Enlarged {
			enlarged = append(enlarged, kindAndName(w.Subject))
		}
	}
	if injected != nil {
		q.notes.Add(message.SimInjected(injected))
	}
	if enlarged != nil {
		q.notes.Add(message.SimEnlarged(enlarged))
	}
}
