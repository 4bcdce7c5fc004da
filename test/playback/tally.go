package playback

import (
	"fmt"
	"slices"
)

// Tally sums up the comparisons of many generated cases.
type Tally struct {
	Cases, Agreed int
	// Races names the cases in which only a repeated run matched the prediction. In the Wrong cases, no run matched.
	Races, Wrong []string
	// Surprises counts the workloads that stalled against the prediction. Warned counts those for which the plugin warned of a race.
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
	default:
		t.Wrong = append(t.Wrong, c.recording.Name)
	}
}

func (t *Tally) String() string {
	return fmt.Sprintf("%d of %d agree; %d workloads stalled unforeseen, %d of them with a warning; "+
		"%d are races, in which a repeated run matched the prediction %v; %d are wrong %v",
		t.Agreed, t.Cases, t.Surprises, t.Warned, len(t.Races), t.Races, len(t.Wrong), t.Wrong)
}
