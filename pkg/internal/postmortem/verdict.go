package postmortem

import (
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/paste"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// verdict is a death being worked out, with the details that only the advice needs.
type verdict struct {
	death report.Death
	// blamed are the containers that the message says were over their own request.
	blamed []string
	// unblamedRequests is the most that the other containers can have used.
	unblamedRequests int64
	// podLevel is true when the message gives the whole pod's usage.
	podLevel bool
	// emptyDir names the volume that passed its sizeLimit.
	emptyDir string
}

func newVerdict() *verdict {
	return &verdict{death: report.Death{TypeMeta: report.Type("PodDeath"), Cause: report.CauseUnknown, Confidence: report.Unsure}}
}

func (v *verdict) setCause(cause report.Cause, confidence report.Confidence) {
	v.death.Cause = cause
	v.death.Confidence = confidence
}

// citing records what the verdict rests on, with the cluster's own words.
func (v *verdict) citing(evidence, message string) *verdict {
	v.death.Evidence = evidence
	v.death.Message = strings.TrimSpace(message)
	return v
}

// inBytes reports whether the resource that ran short is counted in bytes.
func (v *verdict) inBytes() bool {
	name := v.death.Resource
	return name == "memory" || name == "ephemeral-storage" || strings.HasPrefix(name, "hugepages-")
}

// conclude returns the death with its advice.
func (v *verdict) conclude(aim paste.Aim) report.Death {
	death := v.death
	death.Correction = v.correction()
	death.Remedy = v.remedy(aim)
	return death
}
