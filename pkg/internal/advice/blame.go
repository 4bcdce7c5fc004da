package advice

import (
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// BlameRemedy says what to change about a death's first culprit, where that is a daemon or its workload is gone.
func BlameRemedy(death *report.Death) string {
	culprit := death.Culprits[0]
	switch {
	case culprit.Kind == report.DaemonCulprit:
		return "find why " + culprit.Name + " grew on the node, and cover what it needs with the kubelet's kubeReserved or systemReserved"
	case culprit.Ref() == death.Metadata.Ref():
		return "give it a memory limit, and find why it grows: it used up the node itself, so a larger request would only delay this"
	}
	name := culprit.Ref().String()
	if culprit.Workload != nil {
		name = culprit.Workload.String() + " in " + culprit.Namespace
	}
	limit := "give " + name + " a memory limit"
	if culprit.LimitBytes != nil {
		limit = "lower the memory limit of " + name + " from " + units.Bytes(*culprit.LimitBytes)
	}
	return limit + ", so that it is OOM-killed before its neighbours die, and find why it grows"
}
