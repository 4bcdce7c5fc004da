package scenario

import (
	"slices"
	"strings"
)

// InputFile stands for the path of the input in a command.
const InputFile = "INPUT"

// Act is what a command asks about, and so what is done to the cluster.
type Act int

// The acts.
const (
	Apply Act = iota
	// AskAboutPod does nothing to the cluster.
	AskAboutPod
	Drain
	SerialDrain
	PowerCut
	DeleteNode
)

// ActOf tells the act from the plugin's arguments.
func ActOf(args []string) Act {
	switch {
	case slices.Contains(args, InputFile):
		return Apply
	case args[0] == "fit":
		return AskAboutPod
	case slices.Contains(args, "--serial"):
		return SerialDrain
	case slices.Contains(args, "--drain"):
		return Drain
	case slices.Contains(args, "--deleted"):
		return DeleteNode
	default:
		return PowerCut
	}
}

// Args returns the plugin's arguments.
func (s *Scenario) Args() []string { return strings.Fields(s.Command) }

// Subjects returns the nodes, or the pod, that the command names before its flags.
func (s *Scenario) Subjects() []string {
	before, _, _ := strings.Cut(s.Command, " -")
	return strings.Fields(before)[1:]
}

// Surges says whether a spare node joins for a serial drain.
func (s *Scenario) Surges() bool { return strings.Contains(s.Command, "--surge 1") }
