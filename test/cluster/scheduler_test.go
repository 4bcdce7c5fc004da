//go:build cluster

package cluster

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
)

const (
	verdictFits     = "Fits"
	verdictPreempts = "Preempts"
	verdictPending  = "Pending"
)

type placementAnswer struct {
	Node    string     `json:"node"`
	Victims []metadata `json:"victims"`
}

type fitAnswer struct {
	placementAnswer
	Verdict      string            `json:"verdict"`
	Candidates   []string          `json:"candidates"`
	Alternatives []placementAnswer `json:"alternatives"`
}

// TestScheduler asks fit about generated clusters, and then asks the real scheduler.
func TestScheduler(t *testing.T) {
	cases := uint64(220)
	if testing.Short() {
		cases = 25
	}
	first := firstSeed(t)
	t.Logf("HEADROOM_SEED=%d draws the same cases again; a case's own seed puts it first", first)
	s := startSchedulerStage(t)
	tally := schedulerTally{verdicts: map[string]int{}, features: map[string]int{}}
	for seed := first; seed < first+cases; seed++ {
		t.Run(fmt.Sprintf("seed%d", seed), func(t *testing.T) {
			c := drawSchedulingCase(seed)
			s.set(t, c)
			predicted, printed := askFit(t, s.lab, c.Incoming)
			actual := s.schedule(t, c.Incoming)
			tally.add(c, predicted, actual)
			if !predicted.agreesWith(actual) {
				t.Errorf("the scheduler decided %+v\nfit printed %s\nthe case is %s", actual, printed, compactJSON(t, c))
			}
		})
	}
	tally.log(t)
}

func askFit(t *testing.T, lab *harness.Lab, pod *corev1.Pod) (answer fitAnswer, printed []byte) {
	file := filepath.Join(t.TempDir(), "pod.json")
	if err := os.WriteFile(file, compactJSON(t, pod), 0o600); err != nil {
		t.Fatal(err)
	}
	out := lab.TryHeadroom(t, "fit", "-f", file, "--source", "metrics-server", "--kubelet-timeout", "1s", "-o", "json")
	var answers list[fitAnswer]
	if err := json.Unmarshal([]byte(out.Stdout), &answers); err != nil || len(answers.Items) != 1 {
		t.Fatalf("fit gave no single answer (%v): %+v", err, out)
	}
	return answers.Items[0], compactJSON(t, json.RawMessage(out.Stdout))
}

func (a fitAnswer) agreesWith(actual decision) bool {
	if a.Verdict != actual.Verdict {
		return false
	}
	switch actual.Verdict {
	case verdictFits:
		return len(a.Candidates) == actual.FeasibleNodes && slices.Contains(a.Candidates, actual.Node)
	case verdictPreempts:
		return len(a.Candidates) == 0 && (a.matches(actual) ||
			slices.ContainsFunc(a.Alternatives, func(tie placementAnswer) bool { return tie.matches(actual) }))
	default:
		return len(a.Candidates) == 0
	}
}

func (p placementAnswer) matches(actual decision) bool {
	var victims []string
	for _, victim := range p.Victims {
		victims = append(victims, victim.key())
	}
	slices.Sort(victims)
	return p.Node == actual.Node && slices.Equal(victims, actual.Victims)
}

type schedulerTally struct {
	verdicts, features        map[string]int
	likeliestBound            int
	choices, choicesForetold  int
	preemptionsWithTiesListed int
}

func (s *schedulerTally) add(c *schedulingCase, predicted fitAnswer, actual decision) {
	s.verdicts[actual.Verdict]++
	for _, feature := range c.Features {
		s.features[feature]++
	}
	if len(predicted.Alternatives) > 0 {
		s.preemptionsWithTiesListed++
	}
	if actual.FeasibleNodes > 1 {
		s.choices++
	}
	if actual.Verdict == verdictFits && predicted.Node == actual.Node {
		s.likeliestBound++
		if actual.FeasibleNodes > 1 {
			s.choicesForetold++
		}
	}
}

func (s *schedulerTally) log(t *testing.T) {
	t.Logf("cases by the scheduler's verdict: %v", s.verdicts)
	t.Logf("cases by feature: %v", s.features)
	t.Logf("the likeliest node was bound in %d of %d fits, and in %d of the %d with several feasible nodes",
		s.likeliestBound, s.verdicts[verdictFits], s.choicesForetold, s.choices)
	t.Logf("fit listed ties for %d preemptions", s.preemptionsWithTiesListed)
}

func compactJSON(t *testing.T, value any) []byte {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
