package eviction

import (
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/test/seeded"
)

func TestByRequest(t *testing.T) {
	for name, c := range map[string]struct{ first, second Candidate }{
		"no stats, whatever the priority": {Candidate{NoStats: true, Priority: 1000}, Candidate{Usage: gi, Priority: -10}},
		"no stats go by priority":         {Candidate{NoStats: true, Request: gi}, Candidate{NoStats: true, Priority: 1}},
		"over request before priority":    {Candidate{Usage: 2, Request: 1, Priority: 1000}, Candidate{Usage: gi, Request: gi}},
		"priority before overage":         {Candidate{Usage: 1}, Candidate{Usage: gi, Priority: 1}},
		"bytes, not a ratio":              {Candidate{Usage: 11 * gi, Request: 10 * gi}, Candidate{Usage: 50 * mi, Request: mi}},
		"closest to the request":          {Candidate{Usage: 9, Request: 10}, Candidate{Usage: 90, Request: 100}},
	} {
		if ByRequest(c.first, c.second) >= 0 || ByRequest(c.second, c.first) <= 0 {
			t.Errorf("%s: the order is wrong", name)
		}
	}
}

func drawQueue(t *rapid.T) []Candidate {
	queue := make([]Candidate, rapid.IntRange(1, 8).Draw(t, "pods"))
	for i := range queue {
		queue[i] = Candidate{
			Pod:      &snapshot.Pod{Name: strconv.Itoa(i)},
			Priority: rapid.Int32Range(-1, 1).Draw(t, "priority"),
			Usage:    rapid.Int64Range(0, 20).Draw(t, "usage"),
			Request:  rapid.Int64Range(0, 20).Draw(t, "request"),
		}
		queue[i].NoStats = queue[i].Usage == 0
	}
	Order(ByRequest).Sort(queue)
	return queue
}

func TestOrderDoesNotDependOnInputOrder(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		queue := drawQueue(t)
		shuffled := rapid.Permutation(queue).Draw(t, "shuffled")
		if Order(ByRequest).Sort(shuffled); !slices.Equal(queue, shuffled) {
			t.Fatalf("%v and %v", queue, shuffled)
		}
	})
}

func drawMargins(t *rapid.T) []Margin {
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Margin {
		return Margin{Headroom: rapid.Int64Range(-20, 40).Draw(t, "headroom"), MinReclaim: rapid.Int64Range(0, 15).Draw(t, "reclaim")}
	}), 1, 3).Draw(t, "margins")
}

// The kubelet's loop, cycle by cycle, is the reference for the closed forms.
func TestVictimsAndTurnFollowTheKubeletsLoop(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		queue, margins, growth := drawQueue(t), drawMargins(t), rapid.Int64Range(0, 100).Draw(t, "growth")
		var evicted int
		var freed int64
		met := make([]bool, len(margins))
		for evicted < len(queue) {
			for i, m := range margins {
				left := m.Headroom - growth + freed
				met[i] = left < 0 || met[i] && left < m.MinReclaim
			}
			if !slices.Contains(met, true) {
				break
			}
			freed += queue[evicted].Usage
			evicted++
		}
		if got := Victims(queue, margins, growth); got != evicted {
			t.Fatalf("Victims = %d, the loop evicts %d", got, evicted)
		}
		var ahead int64
		for place, c := range queue {
			if due := growth > GrowthUntilEvicted(margins, ahead); due != (place < evicted) {
				t.Fatalf("pod %d has turn %d, and the loop evicts %d", place, GrowthUntilEvicted(margins, ahead), evicted)
			}
			ahead += c.Usage
		}
	})
}
