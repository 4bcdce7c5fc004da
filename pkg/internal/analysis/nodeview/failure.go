package nodeview

import (
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// KubeletFailure says why a kubelet could not be read, although its node still reports its status.
type KubeletFailure struct {
	Cause report.KubeletCause
	// Message is the text of the error.
	Message string
	// Description says what happened, and Remedy says what to do about it.
	Description, Remedy message.Message
}

// failedRead returns the failure that shows the kubelet's health: the failure to read the Summary or, if --source excludes the Summary,
// the failure to read /configz.
func failedRead(node *snapshot.Node, options Options) *snapshot.Failure {
	if options.Source.Allows(snapshot.Kubelet) {
		return node.Failure(snapshot.ReadSummary)
	}
	return node.Failure(snapshot.ReadConfigz)
}

// kubeletFailure returns nil if the kubelet answered, was not contacted, or the user lacks permission to contact it.
func (f facts) kubeletFailure() *KubeletFailure {
	failure := diagnose(failedRead(f.node, f.options))
	if failure != nil && f.kubeletsFailingAlike > 1 && !failure.Cause.OnTheWay() && failure.Cause != report.KubeletSlow {
		failure.Remedy = message.KubeletFixAllFail(f.kubeletsFailingAlike)
	}
	return failure
}

func diagnose(failure *snapshot.Failure) *KubeletFailure {
	if failure == nil {
		return nil
	}
	describe := func(cause report.KubeletCause, description func(string) message.Message, remedy message.Message) *KubeletFailure {
		return &KubeletFailure{Cause: cause, Message: failure.Message, Description: description(failure.Message), Remedy: remedy}
	}
	switch failure.Cause {
	case snapshot.TimedOut:
		return describe(report.KubeletSilent, message.KubeletTimedOut, message.KubeletFixTimedOut())
	case snapshot.Slow:
		return describe(report.KubeletSlow, message.KubeletIsSlow, message.KubeletFixSlow())
	case snapshot.OtherError:
		return describe(report.KubeletFailed, message.KubeletFailed, message.KubeletFixFailed())
	case snapshot.LoginRefused:
		return describe(report.LoginRefused, message.KubeletLoginRefused, message.KubeletFixLogin())
	case snapshot.KubeletRefused:
		return describe(report.KubeletRefused, message.KubeletRefused, message.KubeletFixRefused())
	case snapshot.NoRoute:
		return describe(report.NoRoute, message.KubeletNoRoute, message.KubeletFixNoRoute())
	case snapshot.Intercepted:
		return describe(report.Intercepted, message.KubeletIntercepted, message.KubeletFixIntercepted())
	case snapshot.Disconnected:
		return describe(report.Disconnected, message.KubeletDisconnected, message.KubeletFixDisconnected())
	case snapshot.WrongNode:
		return describe(report.WrongNode, message.KubeletOfOtherNode, message.KubeletFixOtherNode())
	default:
		return nil
	}
}

// kubeletsFailingAlike returns the number of kubelets that were contacted if all of them failed with the same cause, and otherwise zero.
func kubeletsFailingAlike(snap *snapshot.Snapshot, options Options) int {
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

// failedKubeletReadNote returns the note for a failed read that shows no fault in the kubelet or in the network.
func failedKubeletReadNote(f facts, failure *snapshot.Failure) message.Message {
	name := f.node.Name
	switch {
	case failure.Cause == snapshot.Forbidden && strings.Contains(failure.Message, "is managed and access is denied"):
		return message.KubeletProxyAutopilot()
	case failure.Cause == snapshot.Forbidden:
		return message.KubeletProxyForbidden()
	case failure.Cause == snapshot.Unreachable:
		return message.KubeletNodeUnreachable().On(name)
	case failure.Cause == snapshot.Skipped:
		return message.KubeletSkipped(failure.Message).On(name)
	case failure.Cause == snapshot.NotServed && failure.Read == snapshot.ReadConfigz:
		return message.KubeletConfigNotServed().On(name)
	case failure.Read == snapshot.ReadConfigz:
		return message.KubeletConfigFailed(failure.Message).On(name)
	}
	return message.KubeletSummaryFailed(failure.Message).On(name)
}
