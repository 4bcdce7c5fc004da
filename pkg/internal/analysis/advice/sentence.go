package advice

import (
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// remedyOf puts a proposal in a sentence.
func remedyOf(p *proposal, changes []report.Change) string {
	if len(changes) == 0 {
		return p.held
	}
	first := changes[0]
	of := p.workload.String()
	switch {
	case first.ShortBytes != nil && p.limited != "":
		return "find why " + of + " grows, or add capacity: the cluster is " + units.Bytes(*first.ShortBytes) + " short, so " + first.Cautions[0] + leakRemedy(p)
	case first.ShortBytes != nil:
		return "add capacity: the cluster is " + units.Bytes(*first.ShortBytes) + " short for " + of + ", so " + first.Cautions[0]
	case first.Change == report.ChangeCapacity:
		return "for " + of + ", " + first.Cautions[0]
	}
	var parts []string
	for _, r := range p.edit().resizes {
		parts = append(parts, r.words(p.limited != ""))
	}
	sizing := "its peak"
	if first.SizedFrom == report.OneSample {
		sizing = "one sample"
	}
	text := "in " + of + ", " + strings.Join(parts, ", and ") + " (sized from " + sizing + ")"
	if first.QOSClass != "" {
		text += ", which makes it " + first.QOSClass
	}
	if p.limited != "" {
		text += ". It is then OOM-killed instead of its neighbours, so find why it grows"
	}
	return text
}

func leakRemedy(p *proposal) string {
	if p.ifALeak == nil || !p.ifALeak.accepted() {
		return ""
	}
	return ". If that is a leak, " + p.ifALeak.edit().resizes[0].words(true) + "; a pod that needs more is then OOM-killed again and again"
}

func (r resize) words(culprit bool) string {
	what := "container " + r.container
	if r.container == "" {
		what = "the pod's own resources"
	}
	switch {
	case culprit && r.to.request != r.from.request:
		return "limit " + what + " to " + units.Exact(r.to.limit) + ", with a request of " + units.Exact(r.to.request)
	case culprit:
		return "limit " + what + " to " + units.Exact(r.to.limit)
	case r.to.limit > r.from.limit:
		return "request " + units.Exact(r.to.request) + " for " + what + ", and raise its limit to match"
	}
	return "request " + units.Exact(r.to.request) + " for " + what
}
