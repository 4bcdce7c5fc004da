// Package units parses and formats sizes, counts and times in the notation that Kubernetes uses.
package units

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"
)

// Binary size units.
const (
	Ki int64 = 1 << (10 * (iota + 1))
	Mi
	Gi
	Ti
)

// Bytes rounds a size for reading: 517Mi, 1536Mi, 12.5Gi, 128Gi. It keeps Mi for up to four digits, so that sizes on a screen add up.
func Bytes(n int64) string {
	size := math.Abs(float64(n))
	scaled := func(unit int64, decimals int) string {
		return strconv.FormatFloat(float64(n)/float64(unit), 'f', decimals, 64)
	}
	switch {
	case size < float64(Ki):
		return strconv.FormatInt(n, 10)
	case size < float64(Mi-Ki/2):
		return scaled(Ki, 0) + "Ki"
	case size < float64(10_000*Mi-Mi/2):
		return scaled(Mi, 0) + "Mi"
	case size < float64(100*Gi):
		return scaled(Gi, 1) + "Gi"
	case size < float64(Ti):
		return scaled(Gi, 0) + "Gi"
	}
	return scaled(Ti, 1) + "Ti"
}

// InMi is Bytes without the larger units, as in kubectl top. It is for sizes that stand beside their sum or their difference.
func InMi(n int64) string {
	if max(n, -n) < Mi {
		return Bytes(n)
	}
	return strconv.FormatInt(NearestMi(n)/Mi, 10) + "Mi"
}

// NearestMi rounds a size as Bytes does when it writes Mi.
func NearestMi(n int64) int64 { return int64(math.RoundToEven(float64(n)/float64(Mi))) * Mi }

// Between writes a range of sizes, or one size if both ends round to it.
func Between(low, high int64) string {
	if Bytes(low) == Bytes(high) {
		return Bytes(low)
	}
	return Bytes(low) + " to " + Bytes(high)
}

// Exact writes a size with no rounding, as a manifest would take it.
func Exact(n int64) string {
	for _, unit := range []struct {
		size int64
		name string
	}{{Gi, "Gi"}, {Mi, "Mi"}, {Ki, "Ki"}} {
		if n != 0 && n%unit.size == 0 {
			return strconv.FormatInt(n/unit.size, 10) + unit.name
		}
	}
	return strconv.FormatInt(n, 10)
}

// Age writes a duration as kubectl's AGE column does.
func Age(d time.Duration) string {
	return duration.HumanDuration(max(d, 0))
}

// Count writes "1 pod" or "3 pods".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Ordinal writes 1st, 2nd, 11th.
func Ordinal(n int) string {
	suffix := "th"
	if last := n % 10; last >= 1 && last <= 3 && n%100/10 != 1 {
		suffix = [...]string{"st", "nd", "rd"}[last-1]
	}
	return strconv.Itoa(n) + suffix
}

// Names lists the first three names and counts the rest, so that the text stays short on a large cluster.
func Names(names []string) string {
	const shown = 3
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// RoundUp returns the smallest multiple of step that is at least n.
func RoundUp(n, step int64) int64 {
	return (n + step - 1) / step * step
}

// Amount writes an amount of a resource: a size for memory and disk, a count for inodes and pids.
func Amount(resource string, n int64) string {
	if resource == "inodes" || resource == "pids" {
		return strconv.FormatInt(n, 10)
	}
	return Bytes(n)
}

// CompareKnown orders amounts from low to high. Unknown (nil) amounts come first, so that they are not overlooked.
func CompareKnown(a, b *int64) int {
	switch {
	case a != nil && b != nil:
		return cmp.Compare(*a, *b)
	case a != nil:
		return 1
	case b != nil:
		return -1
	}
	return 0
}

// Requests writes amounts of memory and CPU, and omits an amount that is zero.
func Requests(bytes, millicores int64) string {
	memory := Bytes(bytes) + " of memory"
	cpu := fmt.Sprintf("%dm of CPU", millicores)
	switch {
	case millicores == 0:
		return memory
	case bytes == 0:
		return cpu
	}
	return memory + " and " + cpu
}
