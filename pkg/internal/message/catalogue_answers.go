package message

import (
	"strings"
	"time"
)

// Notes on the answers of nodes, pods and snapshot.
var (
	OOMOrderIsEstimate  = define0(caveat, "oom-order", "The order is an estimate. The kernel scores each process, and only containers can be seen from here.")
	SnapshotLacks       = define2(caveat, "not-saved", "The snapshot lacks {kind}, which could not be listed: {error}.", text("kind"), cited("error"))
	SnapshotOfDumpLacks = define1(caveat, "kinds-not-dumped", "The dump may lack these kinds, and so may the snapshot: {kinds}.", allNames("kinds"))
	AdviceReadFailed    = define1(caveat, "advice-unread",
		"The advice was not simulated, because the workloads and their nodes could not be read: {error}.", cited("error"))
	PodEventsUnread = define1(caveat, "events-unread/pod", "The pod's terminations are unknown, because its events could not be read: {error}.", cited("error"))
)

// Terminations that happen during a watch.
var (
	TerminatedInWatch = define5(remark, "death", "Pod {pod} was terminated on {node} at {time} ({cause}). It was {rank} in the eviction order.",
		pod(), text("node"), timeOfDay("time"), text("cause"), ordinal("rank"))
	TerminatedInWatchUnranked = define4(remark, "death/unranked", "Pod {pod} was terminated on {node} at {time} ({cause}).",
		pod(), text("node"), timeOfDay("time"), text("cause"))
	TerminatedAgain = define1(statement, "terminated-again", "That has happened {times} times in a row.", number("times"))
)

// Why --fail-below or --strict did not pass.
var (
	NoNodesToCheck = define0(statement, "no-nodes", "There are no nodes to check.")
	NodesBelow     = define2(statement, "nodes-below", "The headroom is under {level}, or is unknown, on {nodes}.", text("level"), names("nodes"))

	InexactByNote     = define0(statement, "inexact", "Some values are estimated or unknown. The notes say why.")
	InexactHeadroom   = define1(statement, "inexact-headroom", "The headroom of {node} is estimated or unknown.", text("node"))
	InexactLowest     = define1(statement, "inexact-lowest", "The lowest headroom of {node} is an estimate.", text("node"))
	InexactOOM        = define1(statement, "inexact-oom", "The distance to the OOM killer on {node} is an estimate.", text("node"))
	InexactSignal     = define2(statement, "inexact-signal", "The value of {signal} on {node} is unknown.", text("signal"), text("node"))
	InexactDisk       = define1(statement, "inexact-disk", "The disk usage of {node} is unknown.", text("node"))
	InexactPod        = define1(statement, "inexact-pod", "The usage or rank of {pod} is estimated or unknown.", pod())
	InexactCause      = define1(statement, "inexact-cause", "The cause of a termination is {confidence}, and not certain.", text("confidence"))
	InexactSimulation = define1(statement, "inexact-simulation", "Part of what pod {pod} depends on is not simulated.", pod())
	InexactSize       = define0(statement, "inexact-size", "The values come from a formula, and not from a node.")
	InexactChange     = define1(statement, "inexact-change", "The change to {name} has an estimated size, or was not fully simulated.", text("name"))
)

func allNames(name string) param[[]string] {
	return param[[]string]{name, func(all []string) string { return strings.Join(all, ", ") }}
}

func timeOfDay(name string) param[time.Time] {
	return param[time.Time]{name, func(at time.Time) string { return at.Format("15:04:05Z") }}
}
