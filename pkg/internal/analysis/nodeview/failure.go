package nodeview

import (
	"strconv"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// KubeletFailure is why the kubelet of a node that still reports could not be read.
type KubeletFailure struct {
	Cause report.KubeletCause
	// Message is the error itself. Account tells what happened, and Remedy what to do about it.
	Message, Account, Remedy string

	noteID string
}

// failedRead is the read that stands for the kubelet: the Summary, or /configz when only that was asked for.
func failedRead(node *snapshot.Node, options Options) *snapshot.Failure {
	if options.Source.Allows(snapshot.Kubelet) {
		return node.Failure(snapshot.ReadSummary)
	}
	return node.Failure(snapshot.ReadConfigz)
}

// kubeletFailure returns nil where the kubelet answered, was not asked, or may not be.
func (f facts) kubeletFailure() *KubeletFailure {
	failure := diagnose(failedRead(f.node, f.options))
	if failure != nil && f.failingAlike > 1 && !failure.Cause.OnTheWay() && failure.Cause != report.KubeletSlow {
		failure.Remedy = "all " + strconv.Itoa(f.failingAlike) + " kubelets that were asked fail alike, so suspect " +
			"the tunnel or firewall between the API server and the nodes, or raise --kubelet-timeout"
	}
	return failure
}

func diagnose(failure *snapshot.Failure) *KubeletFailure {
	if failure == nil {
		return nil
	}
	k := &KubeletFailure{Message: failure.Message}
	quoted := " (" + failure.Message + ")"
	switch failure.Cause {
	case snapshot.TimedOut:
		k.Cause = report.KubeletSilent
		k.noteID = "kubelet-silent"
		k.Account = "the kubelet gave " + failure.Message
		k.Remedy = "a node that is out of memory looks like this, so check it first; if it is only slow, raise --kubelet-timeout"
	case snapshot.Slow:
		k.Cause = report.KubeletSlow
		k.noteID = "kubelet-slow"
		k.Account = "the kubelet is up, but its Summary gave " + failure.Message
		k.Remedy = "raise --kubelet-timeout; if this is new, look at the node's load and its container runtime"
	case snapshot.OtherError:
		k.Cause = report.KubeletFailed
		k.noteID = "kubelet-failed"
		k.Account = "the kubelet failed" + quoted
		k.Remedy = "check the node, and the kubelet's log"
	case snapshot.LoginRefused:
		k.Cause = report.LoginRefused
		k.noteID = "login-refused"
		k.Account = "your credentials were refused in mid-run" + quoted
		k.Remedy = "log in again"
	case snapshot.KubeletRefused:
		k.Cause = report.KubeletRefused
		k.noteID = "kubelet-refused"
		k.Account = "the kubelet refuses the API server's credentials" + quoted
		k.Remedy = "check the API server's kubelet client certificate, and its binding to system:kubelet-api-admin"
	case snapshot.NoRoute:
		k.Cause = report.NoRoute
		k.noteID = "kubelet-no-route"
		k.Account = "the API server cannot reach the kubelet" + quoted
		k.Remedy = "check the tunnel, such as konnectivity-agent, the firewall, and the kubelet's address and certificate"
	case snapshot.Intercepted:
		k.Cause = report.Intercepted
		k.noteID = "kubelet-intercepted"
		k.Account = "something other than the kubelet answered" + quoted
		k.Remedy = "check the proxy or gateway in front of the API server, and your session with it"
	case snapshot.Disconnected:
		k.Cause = report.Disconnected
		k.noteID = "connection-lost"
		k.Account = "the connection to the API server broke" + quoted
		k.Remedy = "try again, and check your network or VPN"
	case snapshot.WrongNode:
		k.Cause = report.WrongNode
		k.noteID = "wrong-node"
		k.Account = "another machine's kubelet answered, and was set aside" + quoted
		k.Remedy = "check the Node's address, which may have been reused"
	default:
		return nil
	}
	return k
}

// failingAlike counts the kubelets that were asked, if every one of them failed for the same cause.
func failingAlike(snap *snapshot.Snapshot, options Options) int {
	var shared snapshot.Cause
	count := 0
	for _, node := range snap.Nodes {
		failure := failedRead(node, options)
		switch {
		case node.Serverless() != "":
		case failure == nil:
			return 0
		case failure.Cause == snapshot.Unreachable, failure.Cause == snapshot.Skipped:
		case count > 0 && failure.Cause != shared:
			return 0
		default:
			shared = failure.Cause
			count++
		}
	}
	return count
}

func (k *KubeletFailure) note() message.Message {
	return message.Alarm(k.noteID, k.Account+"; "+k.Remedy)
}

// failedKubeletRead is the note on a read that failed without showing trouble with the kubelet, or on the way to it.
func failedKubeletRead(f facts, failure *snapshot.Failure) message.Message {
	name := f.node.Name
	switch {
	case failure.Cause == snapshot.Forbidden && strings.Contains(failure.Message, "is managed and access is denied"):
		return message.Caveat("proxy-forbidden", "GKE Autopilot denies nodes/proxy to every role, so the kubelets cannot be read")
	case failure.Cause == snapshot.Forbidden:
		return message.Caveat("proxy-forbidden", "the kubelets cannot be read; measured figures need 'get' on nodes/proxy")
	case failure.Cause == snapshot.Unreachable:
		return message.Caveat("node-unreachable", "the node has stopped reporting, so its kubelet was not asked").On(name)
	case failure.Cause == snapshot.Skipped:
		return message.Caveat("kubelet-skipped",
			"not read ("+failure.Message+"); narrow the question with -l, or raise --kubelet-timeout").On(name)
	case failure.Cause == snapshot.NotServed && failure.Read == snapshot.ReadConfigz:
		return message.Caveat("configz-not-served", "the kubelet does not serve /configz (enableDebuggingHandlers is off)").On(name)
	case failure.Read == snapshot.ReadConfigz:
		return message.Caveat("configz-failed", "the kubelet's configz could not be read: "+failure.Message).On(name)
	}
	return message.Caveat("summary-failed", "the kubelet's summary could not be read: "+failure.Message).On(name)
}
