package playback

import "testing"

func TestARaceNeedsARunThatMatchesThePrediction(t *testing.T) {
	const predicted = `{"workloads":[{"kind":"Deployment","name":"web","readyBefore":4,"leastReady":1,"ready":4}]}`
	run := func(leastReady, ready int) Result {
		return Result{Workloads: []Workload{{Kind: "Deployment", Name: "web", ReadyBefore: 4, LeastReady: leastReady, Ready: ready}}}
	}
	for name, c := range map[string]struct {
		again  []Result
		isRace bool
	}{
		"no repeated run":                {},
		"the same result":                {again: []Result{run(2, 4)}},
		"a third result":                 {again: []Result{run(3, 4)}},
		"a match in the disputed fact":   {again: []Result{run(1, 3)}},
		"a later match in all the facts": {again: []Result{run(3, 4), run(1, 4)}, isRace: true},
	} {
		recording := &Recording{Command: []string{"outage", "n1"}, Result: run(2, 4), Again: c.again}
		comparison, err := Compare(recording, []byte(predicted))
		if err != nil {
			t.Fatal(err)
		}
		if comparison.Agrees() || comparison.IsRace() != c.isRace {
			t.Errorf("%s: Agrees is %t, and IsRace is %t", name, comparison.Agrees(), comparison.IsRace())
		}
	}
}
