package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
)

// Most of the live heap is the snapshot, which is kept until the program ends. Go's default GOGC of 100 would double the memory needed for a large
// cluster. A fixed lower value would waste time on frequent collections while the heap is small.
const (
	// smallHeap is the heap size below which saving memory is not worth the time.
	smallHeap      = 64 << 20
	defaultPercent = 100
	minPercent     = 25
)

// gcPercent returns the GOGC value for a live heap of this size.
func gcPercent(live uint64) int {
	toSmallHeap := int(100*smallHeap/max(live, 1)) - 100
	return min(max(toSmallHeap, minPercent), defaultPercent)
}

// tuneGC adjusts GOGC after each garbage collection, unless the user has set GOGC.
func tuneGC(args []string) {
	// Simulations are CPU-bound and allocate a lot, so a lower GOGC would make them about 25% slower.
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
	// Go's tiny allocator never batches an object that holds a pointer, so the next collection always frees this object.
	garbage := new(*byte)
	runtime.AddCleanup(garbage, func(act func()) {
		act()
		afterEachCollection(act)
	}, act)
}
