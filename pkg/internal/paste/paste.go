// Package paste writes the commands that users paste into a shell.
//
// Every word is quoted where a POSIX shell needs it, and every command is aimed at the cluster that was read.
package paste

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

// Aim says how to reach one cluster. Its zero value adds nothing to a command.
type Aim struct {
	cluster string
	access  snapshot.Access
	// at is the past moment in question, or zero.
	at time.Time
}

// For aims at the cluster that a snapshot was read from.
func For(snap *snapshot.Snapshot) Aim {
	aim := Aim{cluster: snap.Cluster, access: snap.Access}
	if snap.IsPast() && !snap.Access.Replay {
		return aim.At(snap.TakenAt)
	}
	return aim
}

// At aims questions at a past moment.
func (a Aim) At(moment time.Time) Aim {
	a.at = moment.UTC()
	return a
}

// Headroom writes another question to the same facts: the same cluster, or the same snapshot.
func (a Aim) Headroom(args ...string) string {
	if !a.at.IsZero() {
		args = append(slices.Clone(args), "--at", a.at.Format(time.RFC3339))
	}
	return join([]string{"kubectl", "headroom"}, args, a.access.Flags, a.access.StoreFlags)
}

// Look writes a kubectl command that only reads. It repeats the flags that the user gave.
func (a Aim) Look(args ...string) string {
	if a.access.Replay {
		return a.Change(args...)
	}
	return join([]string{"kubectl"}, args, a.access.Flags)
}

// Change writes a kubectl command that changes the cluster. It may be pasted later and in
// another shell, so it also names the context and kubeconfig that were only the defaults.
func (a Aim) Change(args ...string) string {
	if a.access.Replay {
		return join([]string{"kubectl"}, args, []string{"--context", cmp.Or(a.cluster, unknownContext)})
	}
	command := join([]string{"kubectl"}, args, a.access.Flags, a.access.Defaults)
	if a.access.Kubeconfigs != "" {
		return "KUBECONFIG=" + quote(a.access.Kubeconfigs) + " " + command
	}
	return command
}

// Caution says which cluster a command is for, where that is not the one that the user is looking at.
func (a Aim) Caution() string {
	switch {
	case !a.access.Replay:
		return ""
	case a.cluster == "":
		return "this snapshot does not name its cluster: put that cluster's context in place of " + unknownContext
	}
	return "it is for " + a.cluster + ", the cluster of this snapshot"
}

// Name keeps an object's name from being read as a flag. No real name starts with a dash, but a file can hold anything.
func Name(name string) string {
	if strings.HasPrefix(name, "-") {
		return " " + name
	}
	return name
}

// Word quotes one word of a command.
func Word(word string) string { return quote(word) }

func join(parts ...[]string) string {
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

// Dump writes the command that dumps all objects of some kinds. It is for whoever made the dump, so it names no cluster.
func Dump(reads ...snapshot.Read) string {
	resources := make([]string, len(reads))
	for i, read := range reads {
		resources[i] = string(read)
	}
	return join([]string{"kubectl", "get", strings.Join(resources, ","), "-A", "-o", "yaml"})
}

// Lack says what a dump lacks of the nodes, pods or events, and how to get them.
func Lack(failure *snapshot.Failure) string {
	return failure.Message + "; '" + Dump(snapshot.ReadNodes, snapshot.ReadPods, snapshot.ReadEvents) + "' dumps them all"
}
