package units

import (
	"testing"
	"time"
	_ "time/tzdata"
)

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"30m": 30 * time.Minute, "7d": 7 * Day, "1d12h": 36 * time.Hour, "1.5d": 36 * time.Hour, "2w": 14 * Day, "0": 0, "-1d": -Day,
	} {
		if got, err := ParseDuration(text); got != want || err != nil {
			t.Errorf("%q is %s, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "7", "d", "7 days", "1..2d", "999999999999d"} {
		if got, err := ParseDuration(text); err == nil {
			t.Errorf("%q is %s", text, got)
		}
	}
}

func TestParseMoment(t *testing.T) {
	zone := time.FixedZone("CET", 3600)
	now := time.Date(2026, 12, 25, 23, 30, 0, 0, time.UTC) // 00:30 on the 26th there.
	for text, want := range map[string]string{
		"2026-12-24T03:12:00Z":        "12-24 03:12:00",
		"2026-12-24t03:12:07.5+02:00": "12-24 01:12:07",
		"2026-12-24 03:12":            "12-24 02:12:00",
		"2026-12-24  03:12:30 UTC":    "12-24 03:12:30",
		"2026-12-24 03:12:30 -0500":   "12-24 08:12:30",
		"03:12":                       "12-25 02:12:00",
		"0:15":                        "12-25 23:15:00",
		"00:30":                       "12-25 23:30:00",
		"23:45Z":                      "12-24 23:45:00",
		"2h":                          "12-25 21:30:00",
		"-2h":                         "12-25 21:30:00",
		"1d ago":                      "12-24 23:30:00",
	} {
		moment, err := ParseMoment(text, zone)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := moment(now).UTC().Format("01-02 15:04:05"); got != want {
			t.Errorf("%q is %s, not %s", text, got, want)
		}
	}
}

func TestTimeOfDayAcrossDaylightSavingChanges(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ now, text, want string }{
		{"2026-11-01T08:00:00Z", "01:30", "2026-11-01T06:30:00Z"}, // Shown twice.
		{"2026-11-01T06:10:00Z", "01:30", "2026-11-01T05:30:00Z"}, // Shown once so far.
		{"2026-03-08T12:00:00Z", "02:30", "2026-03-07T07:30:00Z"}, // Skipped.
		{"2026-03-08T12:00:00Z", "23:00", "2026-03-08T04:00:00Z"},
	} {
		now, _ := time.Parse(time.RFC3339, c.now)
		moment, _ := ParseMoment(c.text, zone)
		if got := moment(now).UTC().Format(time.RFC3339); got != c.want {
			t.Errorf("at %s, %s is %s, not %s", c.now, c.text, got, c.want)
		}
	}
}

func FuzzParseMoment(f *testing.F) {
	for _, text := range []string{"03:12", "2026-12-24 03:12", "1d2h ago", "25:00", "--1h"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		now := time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)
		moment, err := ParseMoment(text, time.UTC)
		if _, isAge := ParseDuration(text); err == nil && isAge == nil && moment(now).After(now) {
			t.Errorf("%q ago is in the future", text)
		}
	})
}
