package advice

import (
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// BlameRemedy says what to change about a death's first culprit, where that is a daemon or its workload is gone.
func BlameRemedy(death *termination.Termination) string {
	culprit := death.Culprits[0]
	switch {
	case culprit.Kind == report.DaemonCulprit:
		return "find why " + culprit.Name + " grew on the node, and cover what it needs with the kubelet's kubeReserved or systemReserved"
	case culprit.Ref() == death.Metadata.Ref():
		return "find out whether it leaks: it probably used up the node itself, so a larger request would only delay the eviction"
	}
	name := culprit.Ref().String()
	if culprit.Workload != nil {
		name = culprit.Workload.String() + " in " + culprit.Namespace
	}
	return "find out whether " + name + " leaks, and give its neighbours requests that cover their usage, so that a leak is evicted first"
}
