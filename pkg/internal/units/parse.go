package units

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// MaxAmount is the maximum of every amount. It is far larger than any machine, and small enough that sums cannot overflow.
const MaxAmount int64 = 1 << 52

const maxQuantityLength = 64

var (
	// A long exponent makes resource.ParseQuantity compute for minutes.
	longExponent = regexp.MustCompile(`[eE][-+]?\d{3}`)
	negative     = regexp.MustCompile(`^-[0.]*[1-9]`)
	looseSize    = regexp.MustCompile(`(?i)^([\d.]+)\s*([kmgt])i?b?$`)
)

// Value returns a quantity as a whole number between 0 and Most.
func Value(q resource.Quantity) int64 {
	if q.AsApproximateFloat64() >= float64(MaxAmount) {
		return MaxAmount
	}
	return max(q.Value(), 0)
}

// Millis returns a CPU quantity in millicores, between 0 and Most.
func Millis(q resource.Quantity) int64 {
	if q.AsApproximateFloat64() >= float64(MaxAmount/1000) {
		return MaxAmount
	}
	return max(q.MilliValue(), 0)
}

// ParseQuantity reads a non-negative Kubernetes quantity.
func ParseQuantity(text string) (resource.Quantity, error) {
	if err := CheckBounds(text); err != nil {
		return resource.Quantity{}, err
	}
	q, err := resource.ParseQuantity(text)
	if err != nil {
		return resource.Quantity{}, fmt.Errorf("%q is not a quantity such as 500Mi or 2Gi", text)
	}
	return q, nil
}

// CheckBounds rejects a quantity that is negative, or that would take a long time to parse.
func CheckBounds(text string) error {
	switch {
	case len(text) > maxQuantityLength:
		return fmt.Errorf("%.20q... is too long: a quantity can have at most %d characters", text, maxQuantityLength)
	case longExponent.MatchString(text):
		return fmt.Errorf("%q is not supported: an exponent can have at most 2 digits", text)
	case negative.MatchString(text):
		return fmt.Errorf("%q is negative; it must be 0 or more", text)
	}
	return nil
}

// ParseSize reads a size that a user typed. For a common mistake, such as "512MB", the error gives the correct spelling.
// It also rejects "512m", which Kubernetes would read as half a byte.
func ParseSize(text string) (int64, error) {
	text = strings.TrimSpace(text)
	q, err := ParseQuantity(text)
	if err == nil && !strings.HasSuffix(text, "m") {
		if Value(q) == MaxAmount {
			return 0, fmt.Errorf("%q is larger than any machine", text)
		}
		return Value(q), nil
	}
	if match := looseSize.FindStringSubmatch(text); match != nil {
		return 0, fmt.Errorf("%q is not how Kubernetes writes a size; write %s%si", text, match[1], strings.ToUpper(match[2]))
	}
	return 0, fmt.Errorf("%q is not a size such as 500Mi or 2Gi", text)
}

// Level is an amount, or a percentage of a capacity.
type Level struct {
	Amount  int64
	Percent float64
}

// ParseLevel reads "500Mi" or "10%".
func ParseLevel(text string) (Level, error) {
	number, isPercent := strings.CutSuffix(strings.TrimSpace(text), "%")
	if !isPercent {
		amount, err := ParseSize(text)
		return Level{Amount: amount}, err
	}
	percent, err := strconv.ParseFloat(number, 64)
	if inRange := percent >= 0 && percent <= 100; err != nil || !inRange {
		return Level{}, fmt.Errorf("%q is not a percentage from 0%% to 100%%", text)
	}
	return Level{Percent: percent}, nil
}

// Of returns the level as an absolute amount. A percentage is applied to capacity.
func (l Level) Of(capacity int64) int64 {
	return l.Amount + int64(l.Percent*float64(capacity)/100)
}

func (l Level) String() string {
	if l.Percent > 0 {
		return strconv.FormatFloat(l.Percent, 'f', -1, 64) + "%"
	}
	return Exact(l.Amount)
}

// CheckHasUnit returns an error for a size so small that the user probably forgot the unit.
func CheckHasUnit(bytes int64) error {
	if bytes > 0 && bytes < 64*Ki {
		return fmt.Errorf("that is %d bytes; give a unit, as in %dMi", bytes, bytes)
	}
	return nil
}
