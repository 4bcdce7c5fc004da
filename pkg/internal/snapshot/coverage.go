package snapshot

// Coverage says how much of one kind of read a snapshot holds.
type Coverage int

const (
	// Complete means that nothing is missing.
	Complete Coverage = iota
	// Partial means that only a part was read, and nothing is known about the rest.
	Partial
	// Denied means that the input is not available to this user or from this source, so a retry does not help.
	// Examples are a missing permission, an optional API that is not installed, and a node that has stopped reporting.
	Denied
	// Failed means that the input should have been available, and was not.
	Failed
)

// Coverage returns how much of a cluster-wide read the snapshot holds.
func (s *Snapshot) Coverage(read Read) Coverage { return s.Failure(read).Coverage() }

// Coverage returns how much of the read is available despite the failure. A nil failure means Complete.
func (f *Failure) Coverage() Coverage {
	if f == nil {
		return Complete
	}
	isOptional := f.Read != ReadNodes && f.Read != ReadPods && f.Read != ReadSummary
	switch {
	case f.Cause == Forbidden, f.Cause == Unreachable, f.Cause == NotSaved:
		return Denied
	case isOptional && (f.Cause == NotServed || f.MissingFromDump()):
		return Denied
	case f.Cause == PartlyDumped:
		return Partial
	}
	return Failed
}

// Broken reports whether a read is partial or failed. A CI check that needs such a read cannot pass.
func (f *Failure) Broken() bool { return f.Coverage() == Partial || f.Coverage() == Failed }
