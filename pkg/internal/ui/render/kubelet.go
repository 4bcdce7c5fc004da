package render

import (
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// kubeletCondition returns the word that is shown beside the state of a node whose kubelet could not be read.
func kubeletCondition(cause report.KubeletCause) string {
	switch cause {
	case report.KubeletSlow:
		return "KubeletSlow"
	case report.LoginRefused:
		return "LoginRefused"
	case report.KubeletRefused:
		return "KubeletRefused"
	case report.NoRoute:
		return "NoRoute"
	case report.Intercepted:
		return "Intercepted"
	case report.Disconnected:
		return "Disconnected"
	case report.WrongNode:
		return "WrongNode"
	}
	return "KubeletSilent"
}

// kubeletProblem says why a kubelet could not be read, for a node whose values come from another source.
func kubeletProblem(cause report.KubeletCause) string {
	switch cause {
	case report.KubeletSlow:
		return "The kubelet is running, but is slow to give its metrics."
	case report.LoginRefused:
		return "The kubelet was not read, because your credentials were refused."
	case report.KubeletRefused:
		return "The kubelet refuses the API server's credentials."
	case report.NoRoute:
		return "The API server cannot reach the kubelet."
	case report.Intercepted:
		return "The kubelet was not read, because something else answered in its place."
	case report.Disconnected:
		return "The kubelet was not read, because the connection to the API server broke."
	case report.WrongNode:
		return "The kubelet was not read, because the kubelet of another node answered."
	}
	return "The kubelet does not answer, so it may not evict in time."
}
