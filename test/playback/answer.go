package playback

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// answer is the JSON of `fit` or `outage`. It is spelled out here and not imported, so that renaming a field breaks the suite.
type answer struct {
	Workloads []struct {
		Kind        string `json:"kind"`
		Name        string `json:"name"`
		Outcome     string `json:"outcome"`
		Reason      string `json:"reason"`
		Replicas    int    `json:"replicas"`
		ReadyBefore int    `json:"readyBefore"`
		LeastReady  int    `json:"leastReady"`
		Ready       int    `json:"ready"`
		Pending     int    `json:"pending"`
	} `json:"workloads"`
	Items          []item   `json:"items"`
	FurtherVictims []victim `json:"furtherVictims"`
	Downtime       []struct {
		Workload named `json:"workload"`
	} `json:"downtime"`
	Races        []named `json:"races"`
	DrainBlocked bool    `json:"drainBlocked"`
	Steps        []Step  `json:"steps"`
	StuckAt      string  `json:"stuckAt"`
}

type named struct {
	Name string `json:"name"`
}

type item struct {
	Metadata         named    `json:"metadata"`
	Workload         named    `json:"workload"`
	Verdict          string   `json:"verdict"`
	Fate             string   `json:"fate"`
	Node             string   `json:"node"`
	ReplacementNode  string   `json:"replacementNode"`
	Refused          string   `json:"refused"`
	SchedulerMessage string   `json:"schedulerMessage"`
	Victims          []victim `json:"victims"`
	NotModelled      []string `json:"notModelled"`
	DrainFlags       []string `json:"drainFlags"`
}

type victim struct {
	Name     string `json:"name"`
	Workload named  `json:"workload"`
	Fate     string `json:"fate"`
}

func (a *answer) victims() []victim {
	victims := slices.Clone(a.FurtherVictims)
	for _, item := range a.Items {
		victims = append(victims, item.Victims...)
	}
	return victims
}

// String has a line for each workload and pod.
func (a *answer) String() string {
	var lines []string
	for _, w := range a.Workloads {
		summary := figures(w.Outcome, w.ReadyBefore, w.LeastReady, w.Ready, w.Pending)
		lines = append(lines, fmt.Sprintf("  %s %s: %s  %s", w.Kind, w.Name, summary, w.Reason))
	}
	for _, item := range a.Items {
		words := []string{item.Metadata.Name, item.Node, cmp.Or(item.Verdict, item.Fate), item.ReplacementNode, item.Refused}
		for _, v := range item.Victims {
			words = append(words, fmt.Sprintf("preempts %s (%s)", v.Name, v.Fate))
		}
		words = slices.DeleteFunc(words, func(word string) bool { return word == "" })
		lines = append(lines, "    "+strings.Join(words, " "))
	}
	for _, v := range a.FurtherVictims {
		lines = append(lines, fmt.Sprintf("    also preempted: %s (%s)", v.Name, v.Fate))
	}
	return strings.Join(lines, "\n")
}
