package report

// Exposure says whether the kubelet would take a pod for its neighbours' growth.
type Exposure string

// The exposures to a memory eviction.
const (
	// Exposed is over its request, or has no statistics.
	Exposed Exposure = "exposed"
	// Shielded is within its request, and so goes after every pod that is over.
	Shielded Exposure = "shielded"
	Exempt   Exposure = "exempt"
)

// Threat is something that can still reach a shielded pod.
type Threat string

// The threats.
const (
	// ThreatDaemons means that more is used outside the pods than is reserved, or that this is unknown.
	ThreatDaemons        Threat = "daemons"
	ThreatExemptPods     Threat = "exempt-pods"
	ThreatSoftThreshold  Threat = "soft-threshold"
	ThreatMinimumReclaim Threat = "minimum-reclaim"
	ThreatNoStats        Threat = "no-stats"
	ThreatOOMKiller      Threat = "oom-killer"
)

// WorkloadGroup is the pods of one workload, or one pod that has none.
type WorkloadGroup struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Pods counts them all. Those of unknown exposure are in none of the three counts after it.
	Pods     int `json:"pods"`
	Exposed  int `json:"exposed"`
	Shielded int `json:"shielded"`
	Exempt   int `json:"exempt"`
	// Worst is the pod that is most at risk.
	Worst Pod `json:"worst"`
	// PeakBytes is the most that any of them used, with --since.
	PeakBytes *int64 `json:"peakBytes,omitempty"`
}
