package check

import (
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// evidence is what was observed for a finding, and whether it was measured or estimated.
type evidence struct {
	message message.Message
	basis   report.Basis
}

func observed(basis report.Basis, sentences ...message.Message) evidence {
	return evidence{message: message.Paragraph(sentences...), basis: basis}
}

// fact is evidence that depends on no estimate.
func fact(sentences ...message.Message) evidence { return observed(report.Measured, sentences...) }

func size(bytes int64, basis report.Basis) message.Size {
	return message.Size{Bytes: bytes, Basis: basis}
}

// describeTight gives both ends of a headroom that is a range, because the node may be tight only at the low end.
func describeTight(g *nodeview.Gauge) evidence {
	resource := string(g.Resource)
	left := units.Amount(resource, *g.Room())
	if g.HeadroomLow != nil && left != units.Amount(resource, *g.Headroom) {
		left += " to " + units.Amount(resource, *g.Headroom)
	}
	if g.Basis == report.Estimated {
		return observed(g.Basis, message.FindingMayBeTight(resource, left))
	}
	return observed(g.Basis, message.FindingTight(resource, left))
}

func describeEvicting(g *nodeview.Gauge) evidence {
	resource, acting := string(g.Resource), g.Acting()
	state, amount := message.FindingEvicting(resource), units.Amount(resource, -*acting.Headroom)
	if g.Basis == report.Estimated {
		state, amount = message.FindingMayBeEvicting(resource), "~"+amount
	}
	if acting.Hard() {
		return observed(g.Basis, state, message.FindingPastHard(string(acting.Name), amount))
	}
	return observed(g.Basis, state, message.FindingPastSoft(string(acting.Name), amount, acting.Grace))
}
