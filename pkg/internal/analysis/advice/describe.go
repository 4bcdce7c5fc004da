package advice

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// describe returns the report items for a proposal. The limit comes first for a growing workload, and the request for any other.
func (a *Advisor) describe(p *proposal) (changes []report.Change) {
	w := p.workload
	common := report.Change{
		TypeMeta:    report.Type("Change"),
		Metadata:    report.Metadata{Namespace: w.subject.Namespace, Name: w.subject.Name},
		SubjectKind: w.subject.Kind,
		SizedFrom:   p.sizing,
		Basis:       report.Estimated,
		Culprit:     w.cause != nil,
		Reason:      p.reason.Text,
		ReasonID:    p.reason.ID,
	}
	if w.growth != nil {
		common.Pattern = report.Growing
		common.HealthyPeakBytes = nonZero(w.growth.healthyPeak)
	}
	if p.sizing == report.PeakUsage && a.history.Notes == nil {
		common.Basis = report.Measured
	}
	switch {
	case p.options == nil:
		return nil
	case !p.accepted():
		return []report.Change{a.describeShortage(p, common)}
	}
	a.addCommands(p, &common)
	setWarnings(&common, slices.Concat(p.cautions, a.cautionsOn(p)), p.notChecked)
	common.QOSClass = a.newQOSClass(p)
	for _, r := range p.edit().resizes {
		common.Container = r.container
		common.UsageBytes = nonZero(r.used)
		request, limit := common, common
		request.Change, request.FromBytes, request.ToBytes = report.ChangeRequest, nonZero(r.from.request), nonZero(r.to.request)
		limit.Change, limit.FromBytes, limit.ToBytes = report.ChangeLimit, nonZero(r.from.limit), nonZero(r.to.limit)
		request.RaiseLimit = r.raisesLimit()
		both := []report.Change{request, limit}
		if w.growth != nil {
			slices.Reverse(both)
		}
		changes = append(changes, slices.DeleteFunc(both, func(c report.Change) bool { return units.CompareKnown(c.FromBytes, c.ToBytes) == 0 })...)
	}
	return changes
}

func nonZero(bytes int64) *int64 {
	if bytes == 0 {
		return nil
	}
	return &bytes
}

func setWarnings(change *report.Change, cautions, notChecked []message.Message) {
	change.Cautions, change.Unproved = message.Texts(cautions), message.Texts(notChecked)
	change.Warnings = message.Notes(slices.Concat(cautions, notChecked))
}

// newQOSClass returns the QoS class that an accepted proposal gives the pods, or "" if the class stays the same.
func (a *Advisor) newQOSClass(p *proposal) string {
	model := a.templatePod(p.workload)
	if class := p.edit().onPod(model).QOS; class != model.ComputeQOS() {
		return string(class)
	}
	return ""
}

// describeShortage returns the capacity item that is reported in place of a change that cannot be made.
func (a *Advisor) describeShortage(p *proposal, item report.Change) report.Change {
	item.Change = report.ChangeCapacity
	item.Container = p.limited
	if len(p.options) > 0 {
		least := p.options[len(p.options)-1].resizes[0]
		item.Container = least.container
		item.UsageBytes = nonZero(least.used)
	}
	if s := p.rejection; s.missing() > 0 {
		item.FromBytes, item.ToBytes, item.ShortBytes = &s.free, &s.needed, new(s.missing())
	}
	explanation := p.explainShortage()
	setWarnings(&item, explanation, p.notChecked)
	item.Cautions = []string{message.Paragraph(explanation...).Text}
	if leak := p.ifALeak; leak != nil && leak.accepted() {
		item.IfALeak = a.describe(leak)
		for i := range item.IfALeak {
			item.IfALeak[i].UsageBytes = nonZero(a.presentUse(leak.workload, leak.limited))
		}
	}
	return item
}

// explainShortage says which change cannot be made, why, and how much memory is missing.
func (p *proposal) explainShortage() []message.Message {
	var rejected message.Message
	switch {
	case p.limited != "" && len(p.options) > 0:
		rejected = message.AdviceLimitRejected(p.options[0].resizes[0].to.limit)
	case p.limited != "":
		rejected = message.AdviceNoLimitFits()
	case len(p.options) > 0 && p.rejection.refused:
		rejected = message.AdviceRequestRejected(p.options[len(p.options)-1].resizes[0].to.request)
	default:
		rejected = message.AdviceNoRequestFits()
	}
	explanation := []message.Message{rejected, p.rejection.reason}
	if missing := p.rejection.missing(); missing > 0 {
		explanation = append(explanation, message.AdviceMemoryShort(missing))
	}
	if p.ifALeak != nil && !p.ifALeak.accepted() {
		explanation = append(explanation, p.ifALeak.held)
	}
	return explanation
}

// commandFor returns the command that applies an accepted proposal, or "" if there is none.
func (a *Advisor) commandFor(p *proposal) string {
	switch {
	case p.withheld, a.snap.IsPast():
	case p.workload.canRollOut():
		return a.rolloutCommand(p.workload.subject, p.edit())
	case p.inPlace != nil:
		return a.resizeCommand(p.inPlace, p.edit())
	}
	return ""
}

func (a *Advisor) addCommands(p *proposal, item *report.Change) {
	item.Command = a.commandFor(p)
	if p.withheld || a.snap.IsPast() || !p.workload.canRollOut() {
		return
	}
	item.Patch = p.edit().document(p.workload.subject)
	if p.inPlace != nil {
		item.InPlace = &report.InPlace{Pod: p.inPlace.Name, Command: a.resizeCommand(p.inPlace, p.edit())}
	}
}
