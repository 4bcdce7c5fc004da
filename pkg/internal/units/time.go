package units

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Day is 24 hours.
const Day = 24 * time.Hour

// longestDuration is longer than any Prometheus retention, and too short to overflow.
const longestDuration = 20 * 365 * Day

var daysOrWeeks = regexp.MustCompile(`[\d.]+[dw]`)

// ParseDuration is time.ParseDuration with support for days and weeks, as in 1d12h.
func ParseDuration(text string) (time.Duration, error) {
	inHours := daysOrWeeks.ReplaceAllStringFunc(strings.TrimSpace(text), func(part string) string {
		days, err := strconv.ParseFloat(part[:len(part)-1], 64)
		if err != nil {
			return part
		}
		if strings.HasSuffix(part, "w") {
			days *= 7
		}
		return strconv.FormatFloat(days*24, 'f', -1, 64) + "h"
	})
	length, err := time.ParseDuration(inHours)
	if err != nil {
		return 0, errors.New("write a duration such as 30m, 12h or 7d")
	}
	return min(length, longestDuration), nil
}

// Moment is a time that a user typed. It can be relative, such as "2h ago", so it takes the current time.
type Moment func(now time.Time) time.Time

// ParseMoment reads a date with a time, a time of day, or a duration that means "ago". A time without a zone is read in local.
func ParseMoment(text string, local *time.Location) (Moment, error) {
	text = strings.Join(strings.Fields(text), " ")
	ago, err := ParseDuration(strings.TrimSuffix(strings.TrimPrefix(text, "-"), " ago"))
	if err == nil && ago >= 0 {
		return func(now time.Time) time.Time { return now.Add(-ago) }, nil
	}

	text = strings.Replace(strings.ToUpper(text), " UTC", "Z", 1)
	for _, clock := range clockLayouts() {
		for _, date := range []string{time.DateOnly + "T", time.DateOnly + " "} {
			if at, err := time.ParseInLocation(date+clock, text, local); err == nil {
				return func(time.Time) time.Time { return at }, nil
			}
		}
		if at, err := time.ParseInLocation(clock, text, local); err == nil {
			return func(now time.Time) time.Time { return lastOccurrence(at, now) }, nil
		}
	}
	return nil, errors.New("write it as 2026-12-24T03:12:00Z, '2026-12-24 03:12', 03:12, or 2h for two hours ago")
}

func clockLayouts() (layouts []string) {
	for _, zone := range []string{"", "Z07:00", " Z07:00", "Z0700", " Z0700"} {
		layouts = append(layouts, "15:04:05"+zone, "15:04"+zone)
	}
	return layouts
}

// lastOccurrence returns the most recent time, not after now, that has the same time of day as clock in clock's zone.
// It has to search, because daylight saving time skips some times of day and repeats others.
func lastOccurrence(clock, now time.Time) time.Time {
	// This is the smallest step by which a zone's UTC offset changes.
	const shift = 15 * time.Minute
	shows := func(at time.Time) bool {
		return at.In(clock.Location()).Format(time.TimeOnly) == clock.Format(time.TimeOnly)
	}
	year, month, day := now.In(clock.Location()).Date()
	tomorrow := time.Date(year, month, day+1, clock.Hour(), clock.Minute(), clock.Second(), 0, clock.Location())
	for at := tomorrow; now.Sub(at) < 3*Day; at = at.Add(-shift) {
		if !at.After(now) && shows(at) {
			return at
		}
	}
	return tomorrow.AddDate(0, 0, -2) // Reached only for very old dates, when UTC offsets were not whole minutes.
}
