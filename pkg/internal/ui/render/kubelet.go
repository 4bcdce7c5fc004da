package render

import (
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// kubeletMark stands beside the state of a node whose kubelet could not be read.
func kubeletMark(cause report.KubeletCause) string {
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

// kubeletHeadline says what became of a kubelet for which another source stands in.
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
