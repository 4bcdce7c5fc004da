package playback

import (
	"fmt"
	"strings"
)

// The outcomes, fates and steps are spelled out here and not imported, so that renaming one breaks the suite.
const (
	Unchanged   = "Unchanged"
	Completes   = "Completes"
	Stalls      = "Stalls"
	NotModelled = "NotModelled"

	Replaced           = "Replaced"
	ReplacementPending = "ReplacementPending"
	Stuck              = "Stuck"
	Stays              = "Stays"
	Lost               = "Lost"
	// ReplacedOrPending is for a workload that both lost a node and was preempted: a new pod cannot be matched to the pod that it replaces.
	ReplacedOrPending = "ReplacedOrPending"

	Drained    = "Drained"
	NotReached = "NotReached"
)

// Result is what the cluster did, as a watch of its pods saw it.
type Result struct {
	// InTurns is true if the controllers, the scheduler and the kubelets were made to wait for each other.
	InTurns   bool       `json:"inTurns,omitempty"`
	Workloads []Workload `json:"workloads"`
	// DrainBlocked is true if some pods could not be evicted and the cluster had stopped changing.
	DrainBlocked bool `json:"drainBlocked,omitempty"`
	// DrainFlags are those without which kubectl refuses to start.
	DrainFlags []string `json:"drainFlags,omitempty"`
	Steps      []Step   `json:"steps,omitempty"`
	// SchedulerMessage is on the pod that `fit POD` names.
	SchedulerMessage string `json:"schedulerMessage,omitempty"`
	// Timeline is for people to read, and is not compared.
	Timeline []string `json:"timeline"`
}

// Workload is what became of the pods of one controller, or of a pod that has no built-in one.
type Workload struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Outcome is set for the workloads of the input.
	Outcome string `json:"outcome,omitempty"`
	// Refused is true if the object was not even created.
	Refused  bool `json:"refused,omitempty"`
	Replicas int  `json:"replicas"`

	// A terminating pod is not ready.
	ReadyBefore int `json:"readyBefore"`
	LeastReady  int `json:"leastReady"`
	Ready       int `json:"ready"`
	// Pending counts the pods that never started. NewPending counts those of them that are of the newest revision.
	Pending    int `json:"pending"`
	NewPending int `json:"newPending"`

	// Victims counts preempted pods. VictimFates is absent where something else also changed the workload.
	Victims     int            `json:"victims,omitempty"`
	VictimFates map[string]int `json:"victimFates,omitempty"`
	// Fates counts the pods that were on the lost node.
	Fates map[string]int `json:"fates,omitempty"`
}

// Step is one node of a serial drain.
type Step struct {
	Node   string `json:"node"`
	Result string `json:"result"`
}

// StuckAt returns the node at which a serial drain stopped, if it did.
func (r *Result) StuckAt() string {
	for _, step := range r.Steps {
		if step.Result == Stuck {
			return step.Node
		}
	}
	return ""
}

func (r *Result) workload(name string) Workload {
	for _, w := range r.Workloads {
		if w.Name == name {
			return w
		}
	}
	return Workload{}
}

// String has a line for each workload.
func (r *Result) String() string {
	var lines []string
	for _, w := range r.Workloads {
		line := fmt.Sprintf("  %s %s: %s", w.Kind, w.Name, figures(w.Outcome, w.ReadyBefore, w.LeastReady, w.Ready, w.Pending))
		if w.Victims > 0 {
			line += fmt.Sprintf("; %d preempted %s", w.Victims, counts(w.VictimFates))
		}
		if len(w.Fates) > 0 {
			line += "; displaced " + counts(w.Fates)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func figures(outcome string, before, least, ready, pending int) string {
	return strings.TrimSpace(fmt.Sprintf("%s ready %d > %d > %d, %d pending", outcome, before, least, ready, pending))
}

func counts(byName map[string]int) string { return strings.TrimPrefix(fmt.Sprint(byName), "map") }
