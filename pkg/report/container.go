package report

// ContainerList is the answer of `pods --order oom`.
type ContainerList struct {
	TypeMeta
	Context
	Items []Container `json:"items"`
}

// Container is a container's likely place in the order of the kernel's OOM killer. Metadata names its pod.
type Container struct {
	TypeMeta
	Metadata  Metadata `json:"metadata"`
	Container string   `json:"container"`
	Node      string   `json:"node"`
	// OOMRank counts from 1 on each node. It is an estimate, as the kernel ranks processes.
	OOMRank      int    `json:"oomRank,omitempty"`
	OOMScoreAdj  *int64 `json:"oomScoreAdj,omitempty"`
	QOSClass     string `json:"qosClass,omitempty"`
	UsageBytes   *int64 `json:"usageBytes,omitempty"`
	RequestBytes int64  `json:"requestBytes"`
	LimitBytes   int64  `json:"limitBytes,omitempty"`
	Basis        Basis  `json:"basis"`
	// The kernel's OOM score is based on RSSBytes plus SwapBytes. If RSSBytes is absent, UsageBytes is used instead.
	RSSBytes  int64 `json:"rssBytes,omitempty"`
	SwapBytes int64 `json:"swapBytes,omitempty"`
	Sample
}
