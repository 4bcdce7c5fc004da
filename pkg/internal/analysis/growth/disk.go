package growth

// The kubelet measures a pod's files every one to two minutes (volumeStatCalculator.StartOnce), and the node's disk at every sample.
const (
	// measuringLag is how long a value for a pod's files can take to appear: the kubelet must walk them, and the next sample must be taken.
	measuringLag seconds = 20
	// longestUnmeasured is how old that value can be.
	longestUnmeasured = 2*minute + measuringLag
)

// shareOf returns a run's part in the climb of its node's disk, or nil if it has no large part in it.
// For a while the pod's own curve shows only steps, so it is compared with what the disk had gained when the pod was last measured.
func (p policy) shareOf(node, r *run) *climb {
	if node == nil || node.climb == nil || r.spans.end() < node.climb.to-stopLag {
		return nil
	}
	disk, files := node.climb, floorOf(r.spans)
	own := *disk
	own.from = max(disk.from, r.spans.start())
	own.base, own.top, own.held = files.at(own.from), r.spans.last().Low, r.spans.last().Low
	// Logs are measured more often than volumes, so a small change does not show that the volumes were measured.
	changed := r.spans[files.firstReaching(own.top-p.noise)].From
	gained := gainedUntil(node, r.started, changed, r.spans.end())
	if gained < p.noise {
		// Any small writer would seem to cause the whole climb, so assume that the value appeared without a lag.
		gained = gainedUntil(node, r.started, changed+measuringLag, r.spans.end())
	}
	if own.rise() < max(gained/quarters, p.noise) || own.length() <= 0 {
		return nil
	}
	own.perSecond = disk.perSecond * min(float64(own.rise())/float64(max(gained, 1)), 1)
	return &own
}

// gainedUntil returns how much of a disk's climb a pod's value can include, if that value last changed at some time.
func gainedUntil(node *run, started, changed, now seconds) int64 {
	disk := node.climb
	if now-changed > longestUnmeasured {
		// The pod has been measured again since, and had not grown.
		return disk.rise()
	}
	levels, base := floorOf(node.spans), disk.base
	if started > disk.from {
		base = max(base, levels.at(started))
	}
	gained := levels.at(changed-measuringLag) - base
	if disk.from <= node.spans[0].To {
		// The climb may have begun before the first sample, and the pod's step may include files from that time.
		gained += int64(disk.perSecond * float64(max(disk.from-max(started, changed-longestUnmeasured), 0)))
	}
	return min(max(gained, 0), disk.rise())
}

// isUnmeasured reports whether a node's disk fills, and a pod may not have been measured since that began.
func isUnmeasured(node *run) bool {
	return node != nil && node.climb != nil && node.climb.ongoing && node.climb.length() < longestUnmeasured
}
