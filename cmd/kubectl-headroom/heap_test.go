package main

import "testing"

func TestGOGCIsLoweredOnlyForALargeHeap(t *testing.T) {
	for live, want := range map[uint64]int{
		0:                 defaultPercent,
		smallHeap / 2:     defaultPercent,
		smallHeap * 2 / 3: 50,
		smallHeap:         minPercent,
		1 << 40:           minPercent,
	} {
		if got := gcPercent(live); got != want {
			t.Errorf("with %d bytes live: %d, not %d", live, got, want)
		}
	}
}
