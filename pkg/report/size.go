package report

// SizeList is the answer of `size`, best match first.
type SizeList struct {
	TypeMeta
	Context
	Items []Size `json:"items"`
}

// Size says how much of a machine is allocatable to pods under one provider's profile. Metadata names the profile.
type Size struct {
	TypeMeta
	Metadata Metadata `json:"metadata"`
	Provider string   `json:"provider"`
	// Applies says which nodes follow the profile, and Default whether a new node of the given version does.
	Applies string `json:"applies"`
	Default bool   `json:"default"`
	// Unverified is true when the profile was not confirmed in the vendor's code, documentation or nodes.
	Unverified bool `json:"unverified,omitempty"`
	// Basis is always estimated, because the values come from a formula and not from a real node.
	Basis Basis `json:"basis"`

	CapacityBytes       int64 `json:"capacityBytes"`
	KubeReservedBytes   int64 `json:"kubeReservedBytes"`
	SystemReservedBytes int64 `json:"systemReservedBytes"`
	// Bands are the terms of the two reservations.
	Bands             []Band   `json:"bands,omitempty"`
	EvictionHardBytes *int64   `json:"evictionHardBytes,omitempty"`
	AllocatableBytes  *int64   `json:"allocatableBytes,omitempty"`
	LostPercent       *float64 `json:"lostPercent,omitempty"`

	// AllocatableHighBytes is set if the reservation depends on the instance type, and --max-pods was not given. It is the value for a
	// small instance type. The other fields are then for MaxPods.
	AllocatableHighBytes *int64 `json:"allocatableHighBytes,omitempty"`
	MaxPods              int64  `json:"maxPods"`
	// RequestBytes and PodsThatFit are set with --request. The two fields in millicores are set with --cpu.
	RequestBytes          int64  `json:"requestBytes,omitempty"`
	PodsThatFit           *int64 `json:"podsThatFit,omitempty"`
	ReservedMillicores    *int64 `json:"reservedMillicores,omitempty"`
	AllocatableMillicores *int64 `json:"allocatableMillicores,omitempty"`
}

// Band is one term of a reservation. A cap is a negative term.
type Band struct {
	Rule  string `json:"rule"`
	Bytes int64  `json:"bytes"`
}
