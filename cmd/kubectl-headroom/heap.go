package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
)

// Nearly all that is live is the snapshot, which stays to the end, so Go's default would double the memory that a
// large cluster takes. A fixed lower setting would collect often while the heap is small, and so cost time for nothing.
const (
	// easyHeap is the size up to which memory is not worth saving.
	easyHeap       = 64 << 20
	defaultPercent = 100
	leastPercent   = 25
)

// gcPercent returns how far the heap may outgrow what is live.
func gcPercent(live uint64) int {
	toEasyHeap := int(100*easyHeap/max(live, 1)) - 100
	return min(max(toEasyHeap, leastPercent), defaultPercent)
}

// paceCollector sets the collector's pace after each collection, unless the user has set one.
func paceCollector(args []string) {
	// A simulation waits for no network and makes garbage fast: it would take a quarter longer.
	simulates := slices.Contains(args, "fit") || slices.Contains(args, "outage")
	if simulates || os.Getenv("GOGC") != "" {
		return
	}
	afterEachCollection(func() { debug.SetGCPercent(gcPercent(liveHeap())) })
}

func liveHeap() uint64 {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

func afterEachCollection(act func()) {
	// A pointer never shares its allocation with other small objects, so the next collection is sure to free it.
	garbage := new(*byte)
	runtime.AddCleanup(garbage, func(act func()) {
		act()
		afterEachCollection(act)
	}, act)
}
