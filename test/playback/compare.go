package playback

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/test/scenario"
)

// Comparison holds the plugin's prediction and what the cluster did.
type Comparison struct {
	recording *Recording
	answer    *answer

	observed, predicted facts
}

// Compare compares a recording with what its command printed with -o json.
func Compare(r *Recording, printed []byte) (*Comparison, error) {
	a := &answer{}
	if err := json.Unmarshal(printed, a); err != nil {
		return nil, fmt.Errorf("reading the plugin's answer: %w", err)
	}
	return compare(r, a), nil
}

func compare(r *Recording, a *answer) *Comparison {
	act := scenario.ActOf(r.Command)
	c := &Comparison{recording: r, answer: a, observed: observed(act, &r.Result, a), predicted: predicted(act, r, a)}
	for _, workload := range r.NotModelled {
		c.excuse(workload)
	}
	return c
}

// excuse replaces all facts about a workload with one: the plugin must say that the workload is not modelled.
func (c *Comparison) excuse(workload string) {
	said := c.predicted[fact{workload, "outcome"}] == NotModelled
	for _, item := range c.answer.Items {
		said = said || item.Metadata.Name == workload && len(item.NotModelled) > 0
	}
	// An outage may list such a pod under its owner, which the cluster knows nothing of.
	subjects := []string{workload}
	for _, item := range c.answer.Items {
		if item.Metadata.Name == workload && item.Workload.Name != "" {
			subjects = append(subjects, item.Workload.Name)
		}
	}
	about := func(f fact, _ string) bool { return slices.Contains(subjects, f.subject) }
	maps.DeleteFunc(c.observed, about)
	maps.DeleteFunc(c.predicted, about)
	c.observed.set(workload, "not modelled", true)
	c.predicted.set(workload, "not modelled", said)
}

// Agrees is true if both sides state the same facts.
func (c *Comparison) Agrees() bool { return len(differences(c.observed, c.predicted)) == 0 }

// IsRace is true if the recorded run differs from the prediction, but a repeated run matches the prediction in every fact.
// Runs that only differ from each other are not enough, because the prediction may be wrong for all of them.
func (c *Comparison) IsRace() bool {
	return !c.Agrees() && slices.ContainsFunc(c.recording.Again, func(again Result) bool {
		repeated := *c.recording
		repeated.Result = again
		return compare(&repeated, c.answer).Agrees()
	})
}

func differences(a, b facts) []fact {
	all := maps.Clone(a)
	maps.Copy(all, b)
	var differing []fact
	for f := range all {
		if a[f] != b[f] {
			differing = append(differing, f)
		}
	}
	slices.SortFunc(differing, func(x, y fact) int {
		return cmp.Or(cmp.Compare(x.subject, y.subject), cmp.Compare(x.name, y.name))
	})
	return differing
}

// String gives the differences, and then each side in short.
func (c *Comparison) String() string {
	lines := []string{"kubectl headroom " + strings.Join(c.recording.Command, " ")}
	for _, f := range differences(c.observed, c.predicted) {
		did := cmp.Or(c.observed[f], "none")
		said := cmp.Or(c.predicted[f], "none")
		lines = append(lines, fmt.Sprintf("! %s: cluster %s, plugin %s", strings.TrimSpace(f.subject+" "+f.name), did, said))
	}
	lines = append(lines, "the cluster (ready before > fewest > at the end):", c.recording.Result.String())
	lines = append(lines, "the plugin:", c.answer.String())
	return strings.Join(lines, "\n")
}
