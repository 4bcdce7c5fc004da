package termination

import (
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Explanation says what used up a node's memory or disk. Its zero value means that there is not enough data.
type Explanation struct {
	// Culprits are the probable causes, most likely first.
	Culprits      []ProbableCause
	Trigger       *ProbableCause
	Overcommitted bool
}

// IsExplained reports whether a probable cause is known, or the node is known to have been overcommitted.
func (e Explanation) IsExplained() bool { return len(e.Culprits) > 0 || e.Overcommitted }

// ProbableCause is a probable cause of a node's pressure. The fields have the same meaning as in report.Culprit.
type ProbableCause struct {
	Kind                       report.CulpritKind
	Namespace, Name, Container string
	Workload                   *report.Workload
	Evidence                   message.Message
	// Weak is true if the evidence is one sample.
	Weak                                            bool
	Since                                           time.Time
	GrewBytes, UsageBytes, RequestBytes, LimitBytes *int64
	Basis                                           report.Basis
	Replicas                                        int
	Behaviour                                       report.Behaviour
}

// Ref returns the namespace and name.
func (c ProbableCause) Ref() report.Ref { return report.Ref{Namespace: c.Namespace, Name: c.Name} }

func (c *ProbableCause) report() *report.Culprit {
	if c == nil {
		return nil
	}
	return &report.Culprit{
		Kind: c.Kind, Namespace: c.Namespace, Name: c.Name, Container: c.Container, Workload: c.Workload,
		Evidence: c.Evidence.Text, Weak: c.Weak, Since: c.Since, Basis: c.Basis, Replicas: c.Replicas, Behaviour: c.Behaviour,
		GrewBytes: c.GrewBytes, UsageBytes: c.UsageBytes, RequestBytes: c.RequestBytes, LimitBytes: c.LimitBytes,
	}
}

func reportProbableCauses(causes []ProbableCause) (all []report.Culprit) {
	for i := range causes {
		all = append(all, *causes[i].report())
	}
	return all
}

// RanOutOfMemory reports whether a pod was terminated because its node ran out of memory.
func (t *Termination) RanOutOfMemory() bool {
	return t.Node != "" && (t.Cause == report.CauseMemoryPressure || t.Cause == report.CauseNodeOOM)
}

// RanOutOfDisk reports whether a pod was evicted because its node ran out of disk space.
func (t *Termination) RanOutOfDisk() bool {
	return t.Node != "" && t.Cause == report.CauseDiskPressure && t.Resource != "inodes"
}

// Pod returns the namespace and name of the terminated pod.
func (t *Termination) Pod() snapshot.Ref { return snapshot.Ref(t.Metadata.Ref()) }

// Owner returns the terminated pod's workload, which is empty if it is unknown.
func (t *Termination) Owner() snapshot.Owner {
	return snapshot.Owner(ptr.Deref(t.Workload, report.Workload{}))
}

// OneContainer returns the container whose usage the termination reports, or "" if the usage is of several containers or of the pod.
func (t *Termination) OneContainer() string {
	if strings.Contains(t.Container, ",") {
		return ""
	}
	return t.Container
}
