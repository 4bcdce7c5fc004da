package report

// KubeletCause is why a kubelet could not be read.
type KubeletCause string

// The causes in the kubelet itself.
const (
	// KubeletSilent means that the kubelet does not respond at all, for example because its node is out of memory.
	KubeletSilent KubeletCause = "silent"
	// KubeletSlow means that the kubelet responds, but its Summary API timed out.
	KubeletSlow   KubeletCause = "slow"
	KubeletFailed KubeletCause = "failed"
)

// The causes between the user and the kubelet. They say nothing about the node's health.
const (
	// LoginRefused means that the user's credentials were refused. KubeletRefused means that the kubelet refused the API server's.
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

// OnTheWay reports whether the cause is between the user and the kubelet, and not in the kubelet itself.
func (c KubeletCause) OnTheWay() bool {
	return c != "" && c != KubeletSilent && c != KubeletSlow && c != KubeletFailed
}
