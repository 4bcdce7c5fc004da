package advice

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// describe returns a proposal's items: a limit before a request for a growing workload, and after it for any other.
func (a *Advisor) describe(p *proposal) (changes []report.Change) {
	w := p.workload
	common := report.Change{
		TypeMeta:    report.Type("Change"),
		Metadata:    report.Metadata{Namespace: w.subject.Namespace, Name: w.subject.Name},
		SubjectKind: w.subject.Kind,
		SizedFrom:   p.sizing,
		Basis:       report.Estimated,
		Culprit:     w.blame != nil,
		Reason:      p.reason,
		Unproved:    p.unproved,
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
		shortage := p.shortage(common)
		if p.ifALeak != nil {
			a.describeLeak(&shortage, p.ifALeak)
		}
		return []report.Change{shortage}
	}
	a.addCommands(p, &common)
	common.Cautions = slices.Concat(p.cautions, a.cautionsOn(p))
	model := a.modelOf(w)
	if class := p.edit().onPod(model).QOS; class != model.ComputeQOS() {
		common.QOSClass = string(class)
	}
	for _, r := range p.edit().resizes {
		common.Container = r.container
		common.UsageBytes = nonZero(r.used)
		request, limit := common, common
		request.Change, request.FromBytes, request.ToBytes = report.ChangeRequest, nonZero(r.from.request), nonZero(r.to.request)
		limit.Change, limit.FromBytes, limit.ToBytes = report.ChangeLimit, nonZero(r.from.limit), nonZero(r.to.limit)
		request.RaiseLimit = r.from.limit > 0 && r.to.limit > r.from.limit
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

// shortage is the item that stands in for a change that cannot be made.
func (p *proposal) shortage(item report.Change) report.Change {
	item.Change = report.ChangeCapacity
	item.Container = p.limited
	wanted := "a limit above its usage and its healthy peak"
	if len(p.options) > 0 {
		least := p.options[len(p.options)-1].resizes[0]
		item.Container = least.container
		item.UsageBytes = nonZero(least.used)
	}
	if p.limited == "" {
		wanted = "a request that covers its usage"
		if len(p.options) > 0 && p.setback.refused {
			wanted = "a request of " + units.Exact(p.options[len(p.options)-1].resizes[0].to.request) + " to cover its usage"
		}
	} else if len(p.options) > 0 {
		wanted = "a limit of " + units.Exact(p.options[0].resizes[0].to.limit)
	}
	item.Cautions = []string{wanted + " cannot be rolled out: " + p.setback.reason}
	if s := p.setback; s.needed > s.free {
		item.FromBytes, item.ToBytes = &s.free, &s.needed
		item.ShortBytes = new(s.needed - s.free)
	}
	return item
}

func (a *Advisor) addCommands(p *proposal, item *report.Change) {
	w := p.workload
	switch {
	case p.withheld, a.snap.IsPast():
	case w.rolls():
		item.Command = a.rolloutCommand(w.subject, p.edit())
		item.Patch = p.edit().document(w.subject)
		if p.inPlace != nil {
			item.InPlace = &report.InPlace{Pod: p.inPlace.Name, Command: a.resizeCommand(p.inPlace, p.edit())}
		}
	case p.inPlace != nil:
		item.Command = a.resizeCommand(p.inPlace, p.edit())
	}
}
