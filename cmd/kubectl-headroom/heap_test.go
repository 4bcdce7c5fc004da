package main

import "testing"

func TestTheCollectorTightensOnlyOnALargeHeap(t *testing.T) {
	for live, want := range map[uint64]int{
		0:                defaultPercent,
		easyHeap / 2:     defaultPercent,
		easyHeap * 2 / 3: 50,
		easyHeap:         leastPercent,
		1 << 40:          leastPercent,
	} {
		if got := gcPercent(live); got != want {
			t.Errorf("with %d bytes live: %d, not %d", live, got, want)
		}
	}
}
