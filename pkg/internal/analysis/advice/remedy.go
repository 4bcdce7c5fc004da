package advice

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// remedyOf describes a proposal's changes, or says why there are none. The result always names the workload.
func (a *Advisor) remedyOf(p *proposal) message.Message {
	switch {
	case p.options == nil:
		return p.held
	case !p.accepted():
		return p.remedyForShortage()
	case !slices.ContainsFunc(p.edit().resizes, func(r resize) bool { return r.to != r.from }):
		return p.held
	}
	var sentences []message.Message
	for _, r := range p.edit().resizes {
		sentences = append(sentences, p.instructionFor(r))
	}
	if p.sizing == report.OneSample {
		sentences = append(sentences, message.AdviceSizedFromSample())
	} else {
		sentences = append(sentences, message.AdviceSizedFromPeak())
	}
	if class := a.newQOSClass(p); class != "" {
		sentences = append(sentences, message.AdviceNewQOSClass(class))
	}
	if p.limited != "" {
		sentences = append(sentences, message.AdviceKilledInsteadOfNeighbours())
	}
	return message.Paragraph(sentences...)
}

func (p *proposal) remedyForShortage() message.Message {
	explanation := message.Paragraph(p.explainShortage()...)
	switch {
	case p.rejection.missing() <= 0:
		return message.Paragraph(message.AdviceChangeIsBlocked(p.workload.subject), explanation)
	case p.limited == "":
		return message.Paragraph(message.AdviceAddCapacity(p.workload.subject), explanation)
	}
	var ifALeak message.Message
	if leak := p.ifALeak; leak != nil && leak.accepted() {
		ifALeak = message.AdviceIfALeak(leak.instructionFor(leak.edit().resizes[0]))
	}
	return message.Paragraph(message.AdviceFindGrowthOrAddCapacity(p.workload.subject), explanation, ifALeak)
}

func (p *proposal) instructionFor(r resize) message.Message {
	target := p.workload.target(r.container)
	switch {
	case p.limited != "" && r.to.request != r.from.request:
		return message.AdviceSetLimitAndRequest(target, r.to.limit, r.to.request)
	case p.limited != "":
		return message.AdviceSetLimit(target, r.to.limit)
	case r.to.limit > r.from.limit:
		return message.AdviceSetRequestAndLimit(target, r.to.request, r.to.limit)
	}
	return message.AdviceSetRequest(target, r.to.request)
}
