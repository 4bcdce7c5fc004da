package growth

// climb is a period in which the floor of a run rose steadily.
type climb struct {
	from, to seconds
	// base and top are the floor at the start and at the end. held is the level that usage kept for the last eighth of the climb.
	base, top, held int64
	// perSecond is the rate without the first quarter, which may include a start-up, and without a spike at the end.
	perSecond float64
	// ongoing is false if usage has stopped rising, but not yet for long enough to count as its new level.
	ongoing bool
}

func (c *climb) length() seconds { return c.to - c.from }

func (c *climb) rise() int64 { return c.top - c.base }

const (
	quarters = 4
	// A level counts as held if usage stays there for this fraction of a climb.
	holdDivisor = 8
	// The floor pauses for as long as it needs to rise by this fraction of a climb.
	pauseDivisor = 20
)

// floor is the lowest usage from each time until the end of a run.
type floor struct {
	spans  spans
	levels []int64
}

func floorOf(s spans) floor { return floor{spans: s, levels: s.floors()} }

func (f floor) at(t seconds) int64 { return f.levels[min(f.spans.indexAt(t), len(f.levels)-1)] }

// finalClimb returns the climb at the end of some spans, or nil if usage does not rise or has settled.
func (p policy) finalClimb(s spans) *climb {
	if len(s) <= quarters || s.last().Low-s.lowest() < p.noise {
		return nil
	}
	f := floorOf(s)
	last := len(s) - 1
	found := p.bestClimb(f, last)
	if level := f.firstReaching(f.levels[last] - p.noise/4); found == nil && level < last {
		found = p.bestClimb(f, level)
	}
	if found == nil {
		return nil
	}

	// Usage has stopped rising if it pauses for longer than it did within the climb.
	band := found.rise() / pauseDivisor
	reached := f.firstReaching(f.at(s.end()-found.length()/(2*holdDivisor)) - band)
	pause := s.end() - s[reached].To
	_, longest := f.longestPause(s.indexAt(found.from), reached, band)
	found.ongoing = pause <= min(max(2*longest, found.length()/5), found.length()/3)
	if !found.ongoing && pause >= min(max(found.length()/2, p.settling), p.proof) {
		return nil
	}
	// After a smooth climb of days, a few hours at exactly one level are enough to show that it is over.
	band /= quarters
	reached = f.firstReaching(f.levels[last] - band)
	if _, longest = f.longestPause(s.indexAt(found.from), reached, band); s.end()-s[reached].To >= max(quarters*longest, p.proof) {
		return nil
	}
	return found
}

// climbBeforePlateau returns the climb that led to the level at which some spans end, unless that level lasted much longer than the climb.
// A leak can stay just under its limit for a while, because its runtime collects garbage more and more often.
func (p policy) climbBeforePlateau(s spans) *climb {
	const longestPlateau = 3
	f := floorOf(s)
	top := f.at(s.end() - p.settling)
	found := p.finalClimb(s[:f.firstReaching(top-(top-f.levels[0])/pauseDivisor)+1])
	if found == nil || s.end()-found.to > longestPlateau*found.length() {
		return nil
	}
	found.ongoing = false
	return found
}

// levelsOff reports whether usage has risen less and less between two times, as when a cache fills.
func (f floor) levelsOff(from, to seconds) bool {
	const clearlyLess = 0.65
	rise := func(quarter seconds) int64 {
		return f.at(from+(to-from)*(quarter+1)/quarters) - f.at(from+(to-from)*quarter/quarters)
	}
	return rise(1) < rise(0) && rise(2) < rise(1) && rise(3) < scaled(rise(1), clearlyLess)
}

// beganSteeply reports whether most of the rise between two times came early, as when a workload takes on more load.
// A rise that goes on for hours is more than that.
func (f floor) beganSteeply(from, to seconds) bool {
	const most, longest = 0.62, 3 * hour
	quarter := max(to-from, 0) / quarters
	first, last := f.at(from+quarter)-f.at(from), f.at(to)-f.at(to-quarter)
	return to-from < longest && f.at(from+2*quarter)-f.at(from) > scaled(f.at(to)-f.at(from), most) && last < first/2
}

func (f floor) firstReaching(level int64) int {
	first := len(f.levels) - 1
	for first > 0 && f.levels[first-1] >= level {
		first--
	}
	return first
}

// bestClimb returns the climb that ends at a span and whose weakest quarter rises most, or nil.
func (p policy) bestClimb(f floor, last int) *climb {
	var first int
	var most int64
	for i := 0; i+quarters <= last; i++ {
		if _, weakest := p.steadyRise(f, i, last); weakest > most {
			first, most = i, weakest
		}
	}
	if most == 0 {
		return nil
	}
	// The period may begin with a start-up and a time at the usual level. The climb then begins at the end of that long pause.
	band := (f.levels[last] - f.levels[first]) / pauseDivisor
	end, length := f.longestPause(first, f.spans.indexAt((f.spans[first].To+f.spans[last].To)/2), band)
	if _, later := f.longestPause(end+1, last, band); length > 2*later && end+quarters <= last {
		first = end
	}
	return f.climbBetween(first, last)
}

func (f floor) climbBetween(first, last int) *climb {
	from, to := f.spans[first].To, f.spans[last].To
	later := max(f.spans.indexAt(from+(to-from)/quarters+1)-1, first)
	ending := max(f.spans.indexAt(to-(to-from)/(2*holdDivisor)+1)-1, later+1)
	return &climb{
		from: from, to: to, base: f.levels[first], top: f.levels[last], held: f.at(to - (to-from)/holdDivisor), ongoing: true,
		perSecond: float64(f.levels[ending]-f.levels[later]) / float64(f.spans[ending].To-f.spans[later].To),
	}
}

// steadyRise returns how much the floor rises from one span to another, and the least that it rises in a quarter of that time.
// Both are zero unless the floor rises steadily.
func (p policy) steadyRise(f floor, first, last int) (rise, weakest int64) {
	from, length := f.spans[first].To, f.spans[last].To-f.spans[first].To
	// The last moments are left out, so that a spike at the end makes no climb.
	length -= length / (2 * holdDivisor)
	rise = f.at(from+length) - f.levels[first]
	weakest = rise
	for quarter := range seconds(quarters) {
		weakest = min(weakest, f.at(from+length*(quarter+1)/quarters)-f.at(from+length*quarter/quarters))
	}
	if rise < p.noise || weakest < scaled(rise, p.steadyShare) {
		return 0, 0
	}
	return rise, weakest
}

// longestPause finds the longest time in which the floor rose by no more than band. It looks at the pauses that begin from the span first
// up to the span last, and returns the index of the last span of the longest.
func (f floor) longestPause(first, last int, band int64) (end int, length seconds) {
	next := first
	for i := first; i < last; i++ {
		for next = max(next, i); next < len(f.levels) && f.levels[next] <= f.levels[i]+band; {
			next++
		}
		if next < len(f.levels) && f.spans[next].To-f.spans[i].To > length {
			end, length = next-1, f.spans[next].To-f.spans[i].To
		}
	}
	return end, length
}

// suddenClimb returns a fast rise in the last three spans, or nil. It is for a warning before there are enough samples for finalClimb.
func (p policy) suddenClimb(s spans) *climb {
	const count = 3
	if len(s) < count {
		return nil
	}
	f := floorOf(s[len(s)-count:])
	earlier, later := f.climbBetween(0, 1), f.climbBetween(1, 2)
	alike := max(earlier.perSecond, later.perSecond) <= quarters*min(earlier.perSecond, later.perSecond)
	if min(earlier.rise(), later.rise()) < p.noise || !alike {
		return nil
	}
	return f.climbBetween(0, 2)
}

// largestClimb returns the largest straight climb that some spans show within a period of the given length, or of half of it.
func (p policy) largestClimb(s spans, longest seconds) (largest int64) {
	for _, length := range []seconds{longest, longest / 2} {
		for end := s.end(); end-length/2 >= s.start(); end -= length / holdDivisor {
			switch part := s.until(end).since(end - length); {
			case len(part) > quarters:
				if rise, _ := p.steadyRise(floorOf(part), 0, len(part)-1); rise > largest && part.straightness(part[0].To, part.end()) >= p.closeFit {
					largest = rise
				}
			case len(part) > 0 && part[0].To-part[0].From > hour:
				// A long watch has merged these samples, so any rise in them may have been a climb.
				largest = max(largest, part.peak()-part.lowest())
			}
		}
	}
	return largest
}
