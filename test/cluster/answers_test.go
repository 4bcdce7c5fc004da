//go:build cluster

package cluster

import "github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"

// The JSON contract is spelled out here and not imported, so that renaming a field breaks the suite.

type list[T any] struct {
	Items []T `json:"items"`
}

type metadata struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
}

func (m metadata) key() string { return harness.Key(m.Namespace, m.Name) }

type nodeAnswer struct {
	Metadata      metadata `json:"metadata"`
	HeadroomBytes *int64   `json:"headroomBytes"`
	LimitedBy     string   `json:"limitedBy"`
	Basis         string   `json:"basis"`
}

type podAnswer struct {
	Metadata     metadata `json:"metadata"`
	Node         string   `json:"node"`
	Rank         int      `json:"rank"`
	Exempt       bool     `json:"exempt"`
	QOSClass     string   `json:"qosClass"`
	Priority     int32    `json:"priority"`
	UsageBytes   int64    `json:"usageBytes"`
	RequestBytes int64    `json:"requestBytes"`
	Basis        string   `json:"basis"`
}
