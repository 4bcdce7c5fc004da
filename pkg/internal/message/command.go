package message

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// unknownContext stands for a cluster that a snapshot does not name. No kubeconfig is
// likely to have it, so a command that is pasted as it is fails, and touches nothing.
const unknownContext = "CONTEXT"

// Target says how to reach one cluster. Its zero value adds nothing to a command.
type Target struct {
	cluster string
	access  snapshot.Access
	// at is the past moment in question, or zero.
	at time.Time
}

// TargetOf aims at the cluster that a snapshot was read from.
func TargetOf(snap *snapshot.Snapshot) Target {
	aim := Target{cluster: snap.Cluster, access: snap.Access}
	if snap.IsPast() && !snap.Access.Replay {
		return aim.At(snap.TakenAt)
	}
	return aim
}

// At aims questions at a past moment.
func (a Target) At(moment time.Time) Target {
	a.at = moment.UTC()
	return a
}

// HeadroomCommand writes another question to the same facts: the same cluster, or the same snapshot.
func (a Target) HeadroomCommand(args ...string) string {
	if !a.at.IsZero() {
		args = append(slices.Clone(args), "--at", a.at.Format(time.RFC3339))
	}
	return joinWords([]string{"kubectl", "headroom"}, args, a.access.Flags, a.access.PrometheusFlags)
}

// ReadCommand writes a kubectl command that only reads. It repeats the flags that the user gave.
func (a Target) ReadCommand(args ...string) string {
	if a.access.Replay {
		return a.ChangeCommand(args...)
	}
	return joinWords([]string{"kubectl"}, args, a.access.Flags)
}

// ChangeCommand writes a kubectl command that changes the cluster. It may be pasted later and in
// another shell, so it also names the context and kubeconfig that were only the defaults.
func (a Target) ChangeCommand(args ...string) string {
	if a.access.Replay {
		return joinWords([]string{"kubectl"}, args, []string{"--context", cmp.Or(a.cluster, unknownContext)})
	}
	command := joinWords([]string{"kubectl"}, args, a.access.Flags, a.access.Defaults)
	if a.access.Kubeconfigs != "" {
		return "KUBECONFIG=" + quote(a.access.Kubeconfigs) + " " + command
	}
	return command
}

// Caution says which cluster a command is for, where that is not the one that the user is looking at.
func (a Target) Caution() string {
	switch {
	case !a.access.Replay:
		return ""
	case a.cluster == "":
		return "this snapshot does not name its cluster: put that cluster's context in place of " + unknownContext
	}
	return "it is for " + a.cluster + ", the cluster of this snapshot"
}

// SafeName keeps an object's name from being read as a flag. No real name starts with a dash, but a file can hold anything.
func SafeName(name string) string {
	if strings.HasPrefix(name, "-") {
		return " " + name
	}
	return name
}

// Quote quotes one word of a command.
func Quote(word string) string { return quote(word) }

func joinWords(parts ...[]string) string {
	words := slices.Concat(parts...)
	for i, word := range words {
		words[i] = quote(word)
	}
	return strings.Join(words, " ")
}

// plainWord is what no shell acts on. In zsh, a leading = looks up a command.
var plainWord = regexp.MustCompile(`^[\w@%+:,./-][\w@%+:,./=-]*$`)

func quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// DumpCommand writes the command that dumps all objects of some kinds. It is for whoever made the dump, so it names no cluster.
func DumpCommand(reads ...snapshot.Read) string {
	resources := make([]string, len(reads))
	for i, read := range reads {
		resources[i] = string(read)
	}
	return joinWords([]string{"kubectl", "get", strings.Join(resources, ","), "-A", "-o", "yaml"})
}

// DumpLacks says what a dump lacks of the nodes, pods or events, and how to get them.
func DumpLacks(failure *snapshot.Failure) string {
	return failure.Message + "; '" + DumpCommand(snapshot.ReadNodes, snapshot.ReadPods, snapshot.ReadEvents) + "' dumps them all"
}

// ClusterWarning says which cluster the printed commands are for. It is zero unless the answer is from a file.
func (a Target) ClusterWarning() Message {
	switch {
	case !a.access.Replay:
		return Message{}
	case a.cluster == "":
		return commandsNeedContext(unknownContext)
	}
	return commandsAreForCluster(a.cluster)
}

// IncompleteDump says which nodes, pods or events a dump lacks, and how to make a dump that has them.
func IncompleteDump(failure *snapshot.Failure) Message {
	return dumpIsIncomplete(failure.Message, DumpCommand(snapshot.ReadNodes, snapshot.ReadPods, snapshot.ReadEvents))
}
