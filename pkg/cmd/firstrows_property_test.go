package cmd

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/test/apiserver"
)

func oneOf[Item any](random *rand.Rand, items ...Item) Item { return items[random.IntN(len(items))] }

func cutShort(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
	fmt.Fprint(w, `{"node":{"nodeName":"node-00"},"pods":[{`)
}

// randomFault returns a fault that lasts, so that two reads meet the same cluster.
func randomFault(random *rand.Rand) apiserver.Fault {
	someNodes := fmt.Sprintf(oneOf(random, `node-%[1]d%[2]d`, `node-%[1]d%[2]d`, `node-\d%[2]d`, `node-%[1]d\d`), random.IntN(5), random.IntN(10))
	kubelets := someNodes + oneOf(random, `/proxy/`, `/proxy/configz`, `/proxy/stats/summary`, `/proxy/stats/summary$`)
	target := oneOf(random, kubelets, kubelets, kubelets, kubelets, `metrics.k8s.io`, `metrics.k8s.io.*/pods`, listOfSystemPods, cachedList, `^/api/v1/pods`)
	fault := oneOf(random,
		apiserver.Fault{Action: "500", Message: "broken"},
		apiserver.Fault{Action: "404", Message: "the server could not find the requested resource"},
		apiserver.Fault{Action: "hang"},
		apiserver.Fault{Handler: cutShort},
		apiserver.Fault{Handler: answerAfter(time.Duration(random.IntN(900)) * time.Millisecond)},
		apiserver.Fault{Handler: answerAfter(time.Duration(1+random.IntN(3)) * time.Second)},
	)
	switch {
	case target == cachedList && random.IntN(2) == 0:
		fault = apiserver.Fault{Handler: laggingCache}
	case target != kubelets && random.IntN(3) == 0: // The API server never forbids only some kubelets.
		fault = apiserver.Fault{Action: "403", Message: "forbidden"}
	}
	fault.Match = regexp.MustCompile(target)
	return fault
}

func TestFirstRowsEndWithTheAnswerOfAFullRead(t *testing.T) {
	const seeds = 40
	changes := nodeChanges()
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			change := func(c *crowd) {
				for range random.IntN(12) {
					name, node := oneOf(random, slices.Sorted(maps.Keys(changes))...), random.IntN(crowdSize)
					t.Logf("node %d %s", node, name)
					changes[name](c, node)
				}
			}
			inCrowd(t, change, func(t *testing.T, b *bubble) {
				for range random.IntN(4) {
					fault := randomFault(random)
					t.Logf("%s gets %q", fault.Match, fault.Action)
					b.server.Fail(fault)
				}
				line := "nodes " + oneOf(random, "", "", "--sort-by usage", "--state tight,unknown", "--resource disk", "--resource pids", "--grow 1Gi") +
					" " + oneOf(random, "", "--strict", "--fail-below 5%")
				if random.IntN(3) == 0 {
					b.expectSameAnswerAsFullRead(render.Screen{}, fmt.Sprintf("%s --top %d -o json", line, 1+random.IntN(8)))
				} else {
					b.expectSameAnswerAsFullRead(smallTerminal, line)
				}
			})
		})
	}
}
