package termination

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// A cluster is asked about its pods. A text is asked about all that is in it, even what no pod there accounts for.

// withUnclaimedKills adds the kernel's reports that explain no pod's exit. A crash loop is one of them.
func (h *history) withUnclaimedKills(verdicts []verdict) []verdict {
	loops := map[crashLoop]*clue{}
	for _, kill := range h.kills {
		if kill.claimed {
			continue
		}
		c := kill.clue()
		key := kill.loop()
		if earlier := loops[key]; earlier != nil && key.pod != "" {
			c.times += earlier.times
			*earlier = *c
			continue
		}
		loops[key] = c
		verdicts = append(verdicts, verdict{record: &podRecord{}, clue: c})
	}
	return verdicts
}

// withJobs adds what ended a Job's pods, where none of those is among the deaths.
func (h *history) withJobs(verdicts []verdict) []verdict {
	told := sets.New[string]()
	for _, v := range verdicts {
		told.Insert(h.owner(v.record).Name, withoutRandomSuffix(v.record.ref.Name))
		if v.record.isNameless() && v.clue.cause == report.CauseDeadlineExceeded {
			return verdicts
		}
	}
	for _, event := range h.allOwnerEvents {
		if event.Kind != snapshot.KindJob || event.Name == "" || told.Has(event.Name) {
			continue
		}
		c := ownerClue(event)
		if c == nil {
			continue
		}
		told.Insert(event.Name)
		c.owner = snapshot.Subject{Kind: event.Kind, Namespace: event.Namespace, Name: event.Name}
		verdicts = append(verdicts, verdict{record: &podRecord{}, clue: c})
	}
	return verdicts
}

// withLooseText adds the messages that stand alone, unless they repeat or complete what is known.
func (h *history) withLooseText(verdicts []verdict) []verdict {
	var clues []*clue
	for _, event := range h.looseText {
		clues = append(clues, readText(event.Message, wordings)...)
	}
	for _, c := range distinct(clues) {
		c.evidence = "the message"
		v, known := soleMatch(verdicts, c)
		switch {
		case v != nil:
			v.clue.learn(c)
			h.usePodRequest(v.clue, v.record.pod)
		case !known:
			record := h.soleSuspect(verdicts)
			h.usePodRequest(c, record.pod)
			verdicts = append(verdicts, verdict{record: record, clue: c})
		}
	}
	return verdicts
}

// soleSuspect returns the text's one pod in trouble, if nothing has explained any yet, and otherwise a nameless one.
func (h *history) soleSuspect(verdicts []verdict) *podRecord {
	if len(verdicts) > 0 {
		return &podRecord{}
	}
	troubled := slices.DeleteFunc(slices.Clone(h.records), func(r *podRecord) bool { return r.pod == nil || !r.pod.HasFailureSigns() })
	if len(troubled) != 1 {
		return &podRecord{}
	}
	return troubled[0]
}

// soleMatch returns the one death that a clue could be of. If there are several, known says whether it adds nothing to them.
func soleMatch(verdicts []verdict, c *clue) (sole *verdict, known bool) {
	matches := 0
	for i := range verdicts[:min(len(verdicts), mostDistinct)] {
		v := &verdicts[i]
		if !v.clue.agreesWith(c) || v.clue.cause == report.CauseUnknown && c.cause != report.CauseProbeFailed {
			continue
		}
		matches++
		sole = v
		known = known || !c.narrows(v.clue)
	}
	if matches != 1 {
		return nil, known
	}
	return sole, true
}

// lastResorts looks for whatever could be meant, in a text that shows no pod's death.
func (h *history) lastResorts() []verdict {
	var verdicts []verdict
	for _, record := range h.records {
		if failure := record.lastEvent(withReason("Unhealthy")); failure != nil && wasRestarted(record.pod) {
			verdicts = append(verdicts, verdict{record: record, clue: probeFailure(failure)})
		}
	}
	for _, c := range distinct(slices.Concat(h.ownerClues(), h.nodeClues(), h.hintClues())) {
		verdicts = append(verdicts, verdict{record: &podRecord{}, clue: c})
	}
	return verdicts
}

// wasRestarted reports whether a container was restarted, and nothing is known of how it ended.
func wasRestarted(pod *snapshot.Pod) bool {
	return pod != nil && slices.ContainsFunc(pod.Containers, func(c snapshot.Container) bool { return c.Restarts > 0 && len(c.Exits) == 0 })
}

func (h *history) ownerClues() []*clue {
	var clues []*clue
	for _, event := range h.allOwnerEvents {
		if c := ownerClue(event); c != nil {
			clues = append(clues, c)
		}
	}
	return clues
}

// nodeClues is for a text with no pod in it. Beside one, a node's event has already had its say.
func (h *history) nodeClues() []*clue {
	if len(h.records) > 0 {
		return nil
	}
	var clues []*clue
	for _, event := range h.allNodeEvents {
		c := nodeToolClue(event)
		if event.Reason == "Rebooted" {
			c = &clue{cause: report.CauseNodeRebooted, confidence: report.Certain}
		}
		if c != nil {
			c.when = momentOf(event)
			c.node = event.Name
			clues = append(clues, c.citing("the node's "+event.Reason+" event, which names no pod", event.Message))
		}
	}
	return clues
}

// hintClues goes by a lone word. Beside a pod's own status that is as likely to be part of a name or a setting.
func (h *history) hintClues() []*clue {
	if slices.ContainsFunc(h.snap.Pods, func(pod *snapshot.Pod) bool { return pod.Name != "" && len(pod.Containers) > 0 }) {
		return nil
	}
	for i, hint := range hints {
		for _, event := range h.looseText {
			if found := readText(event.Message, hints[i:i+1]); len(found) > 0 {
				found[0].evidence = cmp.Or(hintEvidence(hint), "the message")
				found[0].atStart = hint.cause == report.CauseOOMKilled && !hint.doubtful
				return found[:1]
			}
		}
	}
	return nil
}

func hintEvidence(hint wording) string {
	switch {
	case hint.cause == report.CauseUnknown:
		return onlySIGKILL
	case hint.cause == report.CauseOOMKilled && hint.doubtful:
		return onlyOOMKilled
	}
	return ""
}
