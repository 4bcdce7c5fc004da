package cmd

import (
	"testing"
	"time"
)

func TestAFastLeakIsMarkedAndSortsUpFromItsThirdSample(t *testing.T) {
	atEachWidth(t, func(_ *testing.T, b *bubble, width int) {
		b.sample(nodeB, map[string]int64{"burstable-over": 450})
		w := b.open(width, 24, "nodes", "-w", "--warn=10Mi")
		w.expect(`^> gke-prod`, `(?s)gke-prod.*ip-10`)

		b.leak(w, 1, 40)
		w.expectNo(`EvictsSoon`)
		// 437Mi at 4Mi a second is 109s, minus the sample's age.
		b.leak(w, 1, 40)
		w.expect(`^  ip-10\S+ +EvictsSoon .* 437Mi .* ~(9\d|10\d)s`, `1 about to evict, 1 ok`, `product-\S+m9bxw`, `(?s)ip-10.*\n> gke-prod`)
		w.expect(`(?s)(EVICTED-FIRST|Evicted first).*\w/\w`)

		w.press(up, enter)
		w.expect(`^> +1 +default/product-\S+m9bxw .* \+240Mi/min`, `checkout\S+ww7vp .* steady`, `falls by about`)
	})
}

func TestTheGrowingPodIsStillNamedAfterAnEviction(t *testing.T) {
	inCloud(t, func(_ *testing.T, b *bubble) {
		w := b.open(80, 24, "nodes", "-w")
		b.leak(w, 6, 40)
		b.evictVictim()
		for range 6 {
			b.leak(w, 1, 20)
			w.expect(`Growing: default/product-\S+m9bxw`, `EvictsSoon`)
		}
		w.expect(`^WHEN +CAUSE`, `MemoryPressure +default/checkout\S+ww7vp +1\b`)

		// The warning outlasts a short pause, because a leak may grow in steps.
		b.leak(w, 2, 0)
		w.expect(`EvictsSoon`)
		b.leak(w, 3, 0)
		w.expectNo(`Growing:|EvictsSoon`)
	})
}

func TestAWarningStaysWhenTheKubeletStopsAnswering(t *testing.T) {
	for name, failing := range map[string]string{"unknown": nodeA + `/proxy/|metrics\.k8s\.io`, "estimated": nodeA + `/proxy/`} {
		t.Run(name, func(t *testing.T) {
			inCloud(t, func(_ *testing.T, b *bubble) {
				w := b.open(80, 24, "nodes", "-w")
				// 277Mi at 4Mi a second is 69s, minus the sample's age.
				b.leak(w, 6, 40)
				b.fail(failing, "plain 502", "", 0)
				b.leak(w, 3, 0)
				w.expect(`^> ip-10\S+ +EvictsSoon .* ~[23]\ds`, `^    (unknown,)?Kubelet`, `Growing: default/product\S+m9bxw`)

				b.leak(w, 8, 0)
				w.expectNo(`EvictsSoon|Growing:`)
				w.press(enter)
				w.expectNo(`No workload is rising`)
			})
		})
	}
}

func TestAWarningEndsWhenTheGrowingPodIsDeletedEvenWithoutTheKubelet(t *testing.T) {
	inCloud(t, func(_ *testing.T, b *bubble) {
		w := b.open(80, 24, "nodes", "-w")
		b.leak(w, 6, 40)
		b.fail(nodeA+`/proxy/`, "plain 502", "", 0)
		b.leak(w, 2, 0)
		w.expect(`EvictsSoon`)
		b.must(b.server.Delete(b.pod("default", leaker)))
		b.leak(w, 2, 0)
		w.expectNo(`EvictsSoon|Growing:`)
	})
}

func TestACrashLoopDoesNotHideALeak(t *testing.T) {
	inCloud(t, func(_ *testing.T, b *bubble) {
		w := b.open(80, 24, "nodes", "-w")
		b.crashLoop(w, victim, 5, 40)
		// 317Mi at 4Mi a second is 79s, minus the sample's age.
		w.expect(` ~[67]\ds$`, `EvictsSoon`, `Growing: default/product\S+m9bxw`, `checkout\S+ww7vp +5\b`)
	})
}

// One minute of growth may be part of a normal cycle of rising and falling usage. A limit based on it could be below the normal peak.
func TestAPodThatIsSeenGrowingGetsNoRequestAndNoLimit(t *testing.T) {
	inCloud(t, func(_ *testing.T, b *bubble) {
		w := b.open(120, 40, "pod", leaker, "-n", "default", "-w")
		w.expect(`Set the memory request `)
		b.leak(w, 6, 30)
		w.expect(`rising\s+by\s+10.5Gi\s+an\s+hour`, `do\s+not\s+show\s+yet`)
		w.expectNo(`Set the memory request |kubectl (set|patch|delete) `)
	})
}

func TestNoEvictionIsForecastForALeakThatALimitWillStop(t *testing.T) {
	inCloud(t, func(_ *testing.T, b *bubble) {
		b.setLimit(leaker, "330Mi")
		w := b.open(80, 24, "nodes", "-w")
		b.leak(w, 6, 40)
		w.expect(`Growing: default/product`)
		w.expectNo(`EvictsSoon`)
	})
}

func TestASlowLeakRaisesNoWarningJustAfterAFastOneIsEvicted(t *testing.T) {
	inCloud(t, func(_ *testing.T, b *bubble) {
		w := b.open(80, 24, "nodes", "-w")
		b.grow(w, 5, map[string]int64{victim: 95, leaker: 5})
		w.expect(`EvictsSoon`, `Growing: default/checkout`)

		// The node's metrics show the memory that the eviction freed only one round later.
		b.evictVictim()
		b.dropStatistics(victim)
		for _, freed := range []int64{0, 480, 0} {
			b.grow(w, 1, map[string]int64{victim: -freed, leaker: 5})
			w.expectNo(`EvictsSoon|Growing: default/checkout`)
		}
	})
}

func TestAPodThatGrowsToItsLimitDoesNotHideALeak(t *testing.T) {
	inCloud(t, func(_ *testing.T, b *bubble) {
		b.setLimit(victim, "300Mi")
		w := b.open(80, 24, "nodes", "-w")
		b.grow(w, 4, map[string]int64{victim: 50, leaker: 20})
		// The headroom is 237Mi. The limited pod uses 90Mi more before it is OOMKilled.
		// The leak uses the rest in 74s, minus the sample's age.
		w.expect(` ~?[56]\ds$`, `EvictsSoon`, `Growing: default/product`)
	})
}

func TestAStoppedPodIsNotNamedAsGrowing(t *testing.T) {
	inCloud(t, func(_ *testing.T, b *bubble) {
		b.setLimit(victim, "300Mi")
		w := b.open(80, 24, "nodes", "-w")
		b.grow(w, 5, map[string]int64{victim: 50})
		b.oomKill(victim, b.pod("default", victim).CreationTimestamp.Add(time.Minute))
		b.dropStatistics(victim)
		for _, freed := range []int64{250, 0, 0} {
			b.grow(w, 1, map[string]int64{victim: -freed})
			w.expectNo(`EvictsSoon|Growing:`)
		}
	})
}

func TestNoEvictionIsForecastForAPodThatRestartsUnderItsLimit(t *testing.T) {
	inCloud(t, func(_ *testing.T, b *bubble) {
		b.setLimit(victim, "300Mi")
		w := b.open(80, 24, "nodes", "-w")
		b.leak(w, 4, 0)
		for range 5 {
			b.grow(w, 1, map[string]int64{victim: 50})
			w.expectNo(`EvictsSoon`)
		}
	})
}

func TestOneJumpInAnotherPodChangesNeitherTheCauseNorTheWarning(t *testing.T) {
	inCloud(t, func(_ *testing.T, b *bubble) {
		w := b.open(80, 24, "nodes", "-w")
		b.leak(w, 5, 20)
		for _, jump := range []int64{200, 0, 0, 0, 0} {
			b.grow(w, 1, map[string]int64{victim: jump, leaker: 20})
			w.expect(`EvictsSoon`, `Growing: default/product`)
		}
	})
}

func TestStartupGrowthIsNotNamedInsteadOfALeakWithALimit(t *testing.T) {
	inCloud(t, func(_ *testing.T, b *bubble) {
		b.setLimit(leaker, "200Mi")
		w := b.open(80, 24, "nodes", "-w")
		b.grow(w, 2, map[string]int64{victim: 120, leaker: 25})
		b.leak(w, 1, 25)
		for range 3 {
			b.leak(w, 1, 25)
			w.expect(`Growing: default/product`)
			w.expectNo(`EvictsSoon`)
		}
	})
}

func TestALeakInStepsIsNamed(t *testing.T) {
	inCloud(t, func(_ *testing.T, b *bubble) {
		w := b.open(80, 24, "nodes", "-w")
		for range 5 {
			b.leak(w, 3, 0)
			b.leak(w, 1, 60)
		}
		w.expect(`EvictsSoon`, `Growing: default/product`)
	})
}

// The cycle would use up the headroom in three minutes, if it did not turn.
func TestACycleThatHasBeenSeenRaisesNoWarningAndHidesNoLeak(t *testing.T) {
	inCloud(t, func(_ *testing.T, b *bubble) {
		w := b.open(80, 24, "nodes", "-w")
		cycle := func(leak int64, check func()) {
			for _, mib := range []int64{25, 25, 25, 25, 25, 25, 25, 25, -200} {
				b.grow(w, 1, map[string]int64{victim: mib, leaker: leak})
				check()
			}
		}
		cycle(0, func() {})
		for range 2 {
			cycle(0, func() { w.expectNo(`EvictsSoon|Growing:`) })
		}
		for range 2 {
			cycle(8, func() { w.expectNo(`Growing: default/checkout`) })
		}
		cycle(8, func() { w.expect(`EvictsSoon`, `Growing: default/product`) })
	})
}

func TestTheDefaultViewWarnsOfADiskThatFills(t *testing.T) {
	inCloud(t, func(_ *testing.T, b *bubble) {
		w := b.open(120, 24, "nodes", "-w")
		for range 8 {
			b.fillDisk(100)
			b.leak(w, 1, 0)
		}
		w.expect(`EvictsSoon`, `-600Mi/min disk`, `(Growing: )?default/product`)
	})
}
