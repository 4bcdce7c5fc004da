package check

import (
	"fmt"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// evidence is what a finding rests on.
type evidence struct {
	text  string
	basis report.Basis
}

// fact is evidence that rests on no estimate.
func fact(text string) evidence { return evidence{text: text, basis: report.Measured} }

// size writes a figure, marked as in the tables if it is an estimate.
func size(bytes int64, basis report.Basis) string { return marked(units.Bytes(bytes), basis) }

func marked(figure string, basis report.Basis) string {
	if basis == report.Estimated {
		return "~" + figure
	}
	return figure
}

// shortage describes a gauge that is tight or evicting. Of a range, only the low end may be short.
func shortage(g *nodeview.Gauge) evidence {
	amount := func(n *int64) string { return units.Amount(string(g.Resource), *n) }
	state := string(g.State)
	left := amount(g.Room())
	if g.HeadroomLow != nil && left != amount(g.Headroom) {
		left += " to " + amount(g.Headroom)
	}
	if g.Basis == report.Estimated {
		state = "may be " + state
		left = "an estimated " + left
	}
	text := fmt.Sprintf("%s on %s, with %s left", state, g.Resource, left)
	if g.State == report.Evicting {
		acting := g.Acting()
		kind := "hard"
		if !acting.Hard() {
			kind = "soft"
		}
		past := marked(amount(new(-*acting.Headroom)), g.Basis)
		text = fmt.Sprintf("%s on %s: %s is %s below its %s threshold", state, g.Resource, acting.Name, past, kind)
		if !acting.Hard() {
			text += ", which has a grace period of " + units.Age(acting.Grace)
		}
	}
	return evidence{text: text, basis: g.Basis}
}
