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

// Comparison sets the plugin's answer beside what the cluster did.
type Comparison struct {
	recording *Recording
	act       scenario.Act
	answer    *answer

	observed, predicted facts
}

// Compare judges what the recording's command printed with -o json.
func Compare(r *Recording, printed []byte) (*Comparison, error) {
	c := &Comparison{recording: r, act: scenario.ActOf(r.Command), answer: &answer{}}
	if err := json.Unmarshal(printed, c.answer); err != nil {
		return nil, fmt.Errorf("reading the plugin's answer: %w", err)
	}
	c.observed = observed(c.act, &r.Result, c.answer)
	c.predicted = predicted(c.act, r, c.answer)
	for _, workload := range r.NotModelled {
		c.excuse(workload)
	}
	return c, nil
}

// excuse asks only that the plugin says of a workload that it is not modelled.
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

// IsRace is true if the cluster itself, played again, gave another value for a fact on which the two sides differ.
func (c *Comparison) IsRace() bool {
	for _, again := range c.recording.Again {
		other := observed(c.act, &again, c.answer)
		for _, f := range differences(c.observed, c.predicted) {
			if other[f] != c.observed[f] {
				return true
			}
		}
	}
	return false
}

// AgreesWithAnother is true if one of the further plays went wholly as the plugin said.
func (c *Comparison) AgreesWithAnother() bool {
	return slices.ContainsFunc(c.recording.Again, func(again Result) bool {
		other := *c.recording
		other.Result = again
		return len(differences(observed(c.act, &again, c.answer), predicted(c.act, &other, c.answer))) == 0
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
