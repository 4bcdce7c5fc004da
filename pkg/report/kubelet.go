package report

// KubeletCause is why a kubelet could not be read.
type KubeletCause string

// The causes that lie with the kubelet.
const (
	// KubeletSilent means that it answers nothing, as on a node that is starved of memory.
	KubeletSilent KubeletCause = "silent"
	// KubeletSlow means that it answers, but that its Summary took too long.
	KubeletSlow   KubeletCause = "slow"
	KubeletFailed KubeletCause = "failed"
)

// The causes that lie on the way to it, and so say nothing of the node.
const (
	// LoginRefused means that the user's credentials were refused, and KubeletRefused that the API server's were.
	LoginRefused   KubeletCause = "login-refused"
	KubeletRefused KubeletCause = "kubelet-refused"
	// NoRoute means that the API server cannot connect to the kubelet, as when its tunnel is down.
	NoRoute KubeletCause = "no-route"
	// Intercepted means that something else answered, such as a gateway with its sign-in page.
	Intercepted KubeletCause = "intercepted"
	// Disconnected means that the connection to the API server broke.
	Disconnected KubeletCause = "disconnected"
	// WrongNode means that another machine's kubelet answered.
	WrongNode KubeletCause = "wrong-node"
)

// OnTheWay reports whether there is a cause, and it does not lie with the kubelet.
func (c KubeletCause) OnTheWay() bool {
	return c != "" && c != KubeletSilent && c != KubeletSlow && c != KubeletFailed
}
