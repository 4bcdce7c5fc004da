package units

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubectl-headroom/kubectl-headroom/test/seeded"
)

func TestBytes(t *testing.T) {
	for n, want := range map[int64]string{
		0: "0", 900: "900", 20 * Ki: "20Ki", Mi - 1: "1Mi", 517*Mi + 400*Ki: "517Mi", -83 * Mi: "-83Mi",
		Gi - 1: "1024Mi", 9999 * Mi: "9999Mi", 10_000*Mi - 1: "9.8Gi", 128 * Gi: "128Gi", 2 * Ti: "2.0Ti",
	} {
		if got := Bytes(n); got != want {
			t.Errorf("Bytes(%d) = %s, want %s", n, got, want)
		}
	}
}

func TestOrdinal(t *testing.T) {
	for n, want := range map[int]string{1: "1st", 2: "2nd", 3: "3rd", 4: "4th", 11: "11th", 12: "12th", 21: "21st", 111: "111th"} {
		if got := Ordinal(n); got != want {
			t.Errorf("Ordinal(%d) = %s, want %s", n, got, want)
		}
	}
}

func TestParseLevel(t *testing.T) {
	for text, want := range map[string]int64{"500Mi": 500 * Mi, "1.5Gi": 1536 * Mi, "1G": 1e9, "10%": Gi, "0": 0, "2.5%": 256 * Mi} {
		if level, err := ParseLevel(text); err != nil || level.Of(10*Gi) != want {
			t.Errorf("%q of 10Gi = %d, %v; want %d", text, level.Of(10*Gi), err, want)
		}
	}
	for text, want := range map[string]string{
		"8GB": "write 8Gi", "8gi": "write 8Gi", "8 GiB": "write 8Gi", "512m": "write 512Mi", "-1Gi": "not a size", "": "not a size",
		"NaN%": "percentage", "101%": "percentage", "1e999999999": "not a size", "9Ei": "larger than",
	} {
		if _, err := ParseLevel(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestExactLosesNothing(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		n := rapid.Int64Range(0, Mi).Draw(t, "n") << rapid.IntRange(0, 30).Draw(t, "shift")
		if got, err := ParseSize(Exact(n)); err != nil || got != n {
			t.Fatalf("%s read back as %d, %v", Exact(n), got, err)
		}
	})
}

func FuzzParseLevel(f *testing.F) {
	for _, seed := range []string{"500Mi", "10%", "8GB", "1e30", "1e-99"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if level, err := ParseLevel(text); err == nil && (level.Of(Ti) < 0 || level.Of(Ti) > MaxAmount) {
			t.Errorf("%q is out of range: %d", text, level.Of(Ti))
		}
	})
}
