package playback

import (
	"fmt"
	"slices"
)

// Tally sums up the comparisons of many generated cases.
type Tally struct {
	Cases, Agreed int
	// Races disagree on something that the cluster itself does not always do alike.
	Races []string
	// RacesForetold counts the races of which another play went wholly as the plugin said.
	RacesForetold int
	Wrong         []string
	// Surprises counts the workloads that stalled although they were to come up, and Warned those of them that the plugin named as races.
	Surprises, Warned int
}

// Add counts one case.
func (t *Tally) Add(c *Comparison) {
	t.Cases++
	for _, w := range c.answer.Workloads {
		if w.Outcome != "Stalls" && c.observed[fact{w.Name, "outcome"}] == "Stalls" {
			t.Surprises++
			if slices.Contains(c.answer.Races, named{Name: w.Name}) {
				t.Warned++
			}
		}
	}
	switch {
	case c.Agrees():
		t.Agreed++
	case c.IsRace():
		t.Races = append(t.Races, c.recording.Name)
		if c.AgreesWithAnother() {
			t.RacesForetold++
		}
	default:
		t.Wrong = append(t.Wrong, c.recording.Name)
	}
}

func (t *Tally) String() string {
	return fmt.Sprintf("%d of %d agree; %d workloads stalled unforeseen, %d of them with a warning; "+
		"%d are races, of which %d went as predicted in another play %v; %d are wrong %v",
		t.Agreed, t.Cases, t.Surprises, t.Warned, len(t.Races), t.RacesForetold, t.Races, len(t.Wrong), t.Wrong)
}
