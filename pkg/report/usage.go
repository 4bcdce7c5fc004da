package report

import "time"

// Pattern says how a workload's usage moves over time.
type Pattern string

// The patterns.
const (
	// Steady usage stays near one level.
	Steady Pattern = "Steady"
	// Cyclic usage has risen and fallen more than once.
	Cyclic Pattern = "Cyclic"
	// Starting is a young container whose usage is still rising.
	Starting Pattern = "Starting"
	// Burst is usage that is usually low, with short or sudden peaks. A Job's usage is of this kind.
	Burst Pattern = "Burst"
	// Growing usage keeps rising beyond what the workload did before.
	Growing Pattern = "Growing"
	// UnknownPattern means that there are too few samples to tell.
	UnknownPattern Pattern = "Unknown"
)

// Behaviour is what the samples of a workload show. It is empty if there are no samples.
type Behaviour struct {
	Pattern Pattern `json:"pattern,omitempty"`
	// PeakBytes is the highest usage of any replica.
	PeakBytes *int64 `json:"peakBytes,omitempty"`
	// UsualBytes is the median usage of one replica, and HealthyPeakBytes is the highest. Both leave out growth.
	UsualBytes       *int64 `json:"usualBytes,omitempty"`
	HealthyPeakBytes *int64 `json:"healthyPeakBytes,omitempty"`
	// GrowthBytesPerHour is the rate of the latest growth. For a workload, it is the sum over the replicas.
	GrowthBytesPerHour *int64 `json:"growthBytesPerHour,omitempty"`
}

// UsageTimeline is a pod's usage over time, in equal steps.
type UsageTimeline struct {
	From  time.Time   `json:"from"`
	To    time.Time   `json:"to"`
	Steps []UsageStep `json:"steps"`
	// LimitBytes is the limit of the whole pod, if it has one.
	LimitBytes *int64 `json:"limitBytes,omitempty"`
	// GrowingSince is when the pod's usage began to grow, if it is growing.
	GrowingSince time.Time `json:"growingSince,omitzero"`
}

// UsageStep is the lowest and the highest usage in one step. Both are absent if the step has no sample.
type UsageStep struct {
	End       time.Time `json:"end"`
	LowBytes  *int64    `json:"lowBytes,omitempty"`
	HighBytes *int64    `json:"highBytes,omitempty"`
}
