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

// kubeletHeadline says why the kubelet could not be read, for a node whose values come from another source.
func kubeletHeadline(n *report.Node) string {
	kubelet := "The kubelet of " + n.Metadata.Name
	switch n.KubeletCause {
	case report.KubeletSlow:
		return kubelet + " is up, but slow to give its figures."
	case report.LoginRefused:
		return kubelet + " was not read, as your credentials were refused."
	case report.KubeletRefused:
		return kubelet + " refuses the API server's credentials."
	case report.NoRoute:
		return kubelet + " cannot be reached from the API server."
	case report.Intercepted:
		return kubelet + " was not read, as something else answered in its place."
	case report.Disconnected:
		return kubelet + " was not read, as the connection to the API server broke."
	case report.WrongNode:
		return kubelet + " was not read, as another machine's answered."
	}
	return kubelet + " is silent, so it may not evict in time."
}
