package simulation

// Reason says why an object was refused, or why a controller creates no more pods. Its zero value means that there is no reason.
type Reason struct {
	Kind ReasonKind
	// Name is the claim, the pod or the field that Kind refers to.
	Name string
	// Refusal is the message of validation or of an admission plugin, such as "ServiceAccount web does not exist".
	Refusal string
	// BackoffLimit is set for JobPastBackoffLimit.
	BackoffLimit int
}

// IsZero reports whether there is no reason.
func (r Reason) IsZero() bool { return r.Kind == NoReason }

// ReasonKind tells the reasons apart.
type ReasonKind int

// The kinds of reason.
const (
	NoReason ReasonKind = iota

	// PodRefused means that the API server refuses a pod. Refusal is set.
	PodRefused
	// ClaimRefused means that the API server refuses the PersistentVolumeClaim Name. Refusal is set.
	ClaimRefused
	// ReplicaSetRefused means that a ResourceQuota refuses a Deployment's new ReplicaSet. Refusal is set.
	ReplicaSetRefused
	// WaitsForEarlierPod means that a StatefulSet waits for its pod Name to become ready.
	WaitsForEarlierPod
	// JobFailedByPolicy means that a Job fails because of its podFailurePolicy.
	JobFailedByPolicy
	// JobFailedByIndex means that a Job fails because its backoffLimitPerIndex is 0.
	JobFailedByIndex
	// JobPastBackoffLimit means that a Job fails because more pods have failed than BackoffLimit allows.
	JobPastBackoffLimit

	// RolloutStalled means that a pod is not created because the rollout waits for earlier pods. Only Pod.NotCreated has it.
	RolloutStalled

	// WorkloadRefused means that a ResourceQuota refuses the workload's object. Refusal is set. Only Workload.Refused has it.
	WorkloadRefused
	// CronJobRunRefused means that a ResourceQuota refuses the Jobs of a CronJob. Refusal is set. Only Workload.Refused has it.
	CronJobRunRefused
	// ImmutableField means that the manifest changes the field Name, which cannot be changed. Only Workload.Refused has it.
	ImmutableField
)

// refusedAs returns a reason of that kind, or no reason if the refusal is empty.
func refusedAs(kind ReasonKind, refusal string) Reason {
	if refusal == "" {
		return Reason{}
	}
	return Reason{Kind: kind, Refusal: refusal}
}
