package report

// Exposure says whether the kubelet would evict a pod because other pods grow.
type Exposure string

// The values of Exposure, for memory.
const (
	// Exposed means that the pod is over its request, or that the kubelet has no statistics for it.
	Exposed Exposure = "exposed"
	// Shielded means that the pod is within its request. It is evicted only after all pods that are over their request.
	Shielded Exposure = "shielded"
	// Exempt means that the pod is static or critical, so the kubelet never evicts it.
	Exempt Exposure = "exempt"
)

// Threat is a reason why a pod can be evicted or OOMKilled although it is within its request.
type Threat string

// The threats.
const (
	// ThreatDaemons means that processes outside the pods use more than is reserved for them, or that their usage is unknown.
	ThreatDaemons        Threat = "daemons"
	ThreatExemptPods     Threat = "exempt-pods"
	ThreatSoftThreshold  Threat = "soft-threshold"
	ThreatMinimumReclaim Threat = "minimum-reclaim"
	ThreatNoStats        Threat = "no-stats"
	ThreatOOMKiller      Threat = "oom-killer"
)

// WorkloadGroup summarises the pods of one workload, or one pod without a controller.
type WorkloadGroup struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Pods counts all pods. A pod whose Exposure is unknown is not counted in Exposed, Shielded or Exempt.
	Pods     int `json:"pods"`
	Exposed  int `json:"exposed"`
	Shielded int `json:"shielded"`
	Exempt   int `json:"exempt"`
	// Worst is the pod that is most at risk.
	Worst Pod `json:"worst"`
	// PeakBytes is the highest memory usage of any pod in the group. It is set with --since.
	PeakBytes *int64 `json:"peakBytes,omitempty"`
}
