package scheduling

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// cause is the reason why a filter plugin refuses a node. Any %s is replaced with Refusal.subject.
type cause string

const (
	cordoned         cause = "cordoned"
	otherNodeName    cause = "not the pod's nodeName"
	untolerated      cause = "untolerated taint"
	nodeAffinity     cause = "node selector or affinity"
	claimUnusable    cause = "%s"
	portInUse        cause = "host port in use"
	tooManyPods      cause = "too many pods"
	insufficient     cause = "insufficient %s"
	claimInUse       cause = "its ReadWriteOncePod volume is in use"
	tooManyVolumes   cause = "too many volumes attached"
	volumeElsewhere  cause = "volume %s cannot be used there"
	noVolume         cause = "no volume for claim %s"
	noTopologyLabel  cause = "no label %s to spread by"
	skewed           cause = "spread over %s"
	podAffinityUnmet cause = "pod affinity"
	podAntiAffinity  cause = "pod anti-affinity"
)

// Refusal says why a pod does not fit a node. Its zero value means that the pod fits.
// The text is built only by Reason, because a large simulation creates millions of refusals.
type Refusal struct {
	cause   cause
	subject string
	taint   *corev1.Taint
}

// Refused is false when the pod fits.
func (r Refusal) Refused() bool { return r.cause != "" }

// Resolvable is true when evicting pods from the node could help.
func (r Refusal) Resolvable() bool {
	switch r.cause {
	case portInUse, tooManyPods, insufficient, claimInUse, tooManyVolumes, skewed, podAntiAffinity:
		return true
	}
	return false
}

// Short is true if the first filter that failed found an insufficient resource.
func (r Refusal) Short() bool { return r.cause == insufficient }

// Insufficient is the Reason of a node that is short of a resource.
func Insufficient(name corev1.ResourceName) string {
	return Refusal{cause: insufficient, subject: string(name)}.Reason()
}

// Reason puts the refusal into words.
func (r Refusal) Reason() string {
	if r.taint != nil {
		return string(r.cause) + " " + r.taint.ToString()
	}
	return strings.Replace(string(r.cause), "%s", r.subject, 1)
}
