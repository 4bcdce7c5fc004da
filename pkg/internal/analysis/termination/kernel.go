package termination

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// oomKill is one report of the kernel's OOM killer, from its log or from an event that quotes it.
type oomKill struct {
	when moment
	node string
	// source names where it was read, and message is the line that told most.
	source  string
	message string
	times   int32

	// ranOut is the path of the cgroup at its limit, and victimIn that of the process. Either may be unknown.
	ranOut   string
	victimIn string
	// global is true when the whole machine ran out, and inCgroup when some cgroup did.
	global   bool
	inCgroup bool
	// usage and limit are those of the cgroup that ran out.
	usage *int64
	limit *int64

	pid     string
	process string
	// held is what the process had that the kernel could not drop.
	held *int64

	// killed is true once the report has had its last line, and asGroup when more processes follow that.
	killed  bool
	asGroup bool
	// claimed is true when a pod's death has been explained by it.
	claimed bool
}

// The lines of dump_header, mem_cgroup_print_oom_context and __oom_kill_process, squeezed.
var (
	oomInvoked = regexp.MustCompile(`invokedoom-killer:`)
	// From Linux 5.0.
	oomSummary = regexp.MustCompile(`oom-kill:constraint=\w+,.*?(?:(?P<global>global_oom)|oom_memcg=(?P<ranOut>[^,]*)),` +
		`task_memcg=(?P<victimIn>[^,]*)(?:,task=(?P<process>.*?),pid=(?P<pid>\d+))?`)
	// Before that.
	oomTaskIn = regexp.MustCompile(`Taskin(?P<victimIn>/.*?)killedasaresultoflimitof(?P<ranOut>/[\w./:@-]*)?`)
	oomUsage  = regexp.MustCompile(`(?:^|[^a-z])memory:usage(?P<usage>\d+)kB,limit(?P<limit>\d+)kB`)
	oomStats  = regexp.MustCompile(`Memorycgroupstatsfor(?P<ranOut>/.*?):(?:$|anon\d|cache:)`)
	oomScope  = regexp.MustCompile(`(?P<cgroup>Memorycgroupoutofmemory)|Outofmemory(?:\(oom_kill_allocating_task\))?:(?:$|Kill(?:ed)?process)`)
	oomVictim = regexp.MustCompile(`Kill(?P<done>ed)?process(?P<pid>\d+)\((?P<process>.*?)\)(?:,?UID\d+,)?,?` +
		`(?:total-vm:\d+kB,anon-rss:(?P<anon>\d+)kB(?:,file-rss:\d+kB,shmem-rss:(?P<shared>\d+)kB)?|score|$|[^)])`)
	oomGroup = regexp.MustCompile(`Tasksin(?P<victimIn>/.*?)aregoingtobekilledduetomemory\.oom\.group`)
	// The kubelet's own event, for when the whole machine ran out.
	systemOOM = regexp.MustCompile(`SystemOOMencountered(?:,victimprocess:(?P<process>.*?),pid:(?P<pid>\d+))?`)
)

func isFromKernel(event *snapshot.Event) bool {
	return event.Reason == "OOMKilling" || event.Reason == "SystemOOM"
}

func isKernelLine(event *snapshot.Event) bool {
	return event.Is(snapshot.KernelLog) && event.Reason != "SystemOOM"
}

// killReader gathers lines into reports.
type killReader struct {
	kills []*oomKill
	// open is the report that the next line may still belong to.
	open *oomKill
	// byProcess finds a kill that another source has told of.
	byProcess map[[2]string]*oomKill
}

// readKills reads the kernel's lines, which are in order, and the events that quote them.
func readKills(events []*snapshot.Event) []*oomKill {
	r := &killReader{byProcess: map[[2]string]*oomKill{}}
	for _, event := range events {
		whole := !isKernelLine(event)
		if whole {
			r.close()
		}
		for line := range strings.SplitSeq(event.Message, "\n") {
			r.read(squeeze(line), event)
		}
		if whole {
			r.close()
		}
	}
	r.close()
	return r.kills
}

func (r *killReader) read(line squeezed, event *snapshot.Event) {
	if r.open != nil && r.open.endsBefore(line) {
		r.close()
	}
	if r.open == nil {
		r.open = &oomKill{times: max(event.Count, 1), node: event.Name, source: killSource(event), global: event.Reason == "SystemOOM"}
	}
	kill := r.open
	if m := line.find(oomGroup); m != nil {
		kill.asGroup = true
		kill.victimIn = cmp.Or(kill.victimIn, m.name("victimIn"))
	}
	if kill.killed {
		kill.readGroupMember(line)
		return
	}
	before := *kill
	kill.readCgroups(line)
	kill.readVictim(line)
	if *kill != before || kill.message == "" {
		kill.when = momentOf(event)
		kill.message = line.words()
	}
}

func killSource(event *snapshot.Event) string {
	if isKernelLine(event) {
		return "the kernel's log"
	}
	return "the node's " + event.Reason + " event"
}

// endsBefore reports whether a line starts another report.
func (k *oomKill) endsBefore(line squeezed) bool {
	victim := line.find(oomVictim)
	switch {
	case line.find(oomInvoked) != nil:
		return true
	case line.find(oomSummary) != nil, line.find(oomTaskIn) != nil:
		return k.killed || k.victimIn != ""
	case line.find(oomUsage) != nil:
		return k.killed || k.limit != nil
	case victim != nil:
		return k.killed && !k.asGroup
	}
	return k.killed && !k.asGroup && line.find(oomScope) != nil
}

func (k *oomKill) readCgroups(line squeezed) {
	for _, pattern := range []*regexp.Regexp{oomSummary, oomTaskIn, oomStats} {
		if m := line.find(pattern); m != nil {
			k.ranOut = cmp.Or(k.ranOut, m.name("ranOut"))
			k.victimIn = cmp.Or(k.victimIn, m.name("victimIn"))
			k.global = k.global || m.name("global") != ""
			k.nameProcess(m)
		}
	}
	if m := line.find(oomUsage); m != nil {
		k.usage = kibibytes(m, "usage")
		k.limit = kibibytes(m, "limit")
	}
	if m := line.find(oomScope); m != nil {
		k.inCgroup = m.name("cgroup") != ""
		k.global = !k.inCgroup
	}
	if m := line.find(systemOOM); m != nil {
		k.nameProcess(m)
	}
}

func (k *oomKill) nameProcess(m *match) {
	k.pid = cmp.Or(m.name("pid"), k.pid)
	k.process = cmp.Or(m.group("process").words(), k.process)
}

func (k *oomKill) readVictim(line squeezed) {
	m := line.find(oomVictim)
	if m == nil {
		return
	}
	k.nameProcess(m)
	k.killed = m.name("done") != ""
	k.held = heldBy(m)
}

// readGroupMember keeps the largest of the processes that went with their cgroup.
func (k *oomKill) readGroupMember(line squeezed) {
	m := line.find(oomVictim)
	if m == nil {
		return
	}
	held := heldBy(m)
	if held != nil && (k.held == nil || *held > *k.held) {
		k.held = held
		k.nameProcess(m)
	}
}

func heldBy(victim *match) *int64 {
	held := kibibytes(victim, "anon")
	if shared := kibibytes(victim, "shared"); held != nil && shared != nil {
		*held += *shared
	}
	return held
}

// kibibytes returns nil for the figure with which the kernel says "no limit".
func kibibytes(m *match, group string) *int64 {
	amount := m.amount(group)
	if amount == nil || *amount >= units.Most/units.Ki {
		return nil
	}
	return new(*amount * units.Ki)
}

// close files the open report, if it tells of a kill, with whatever else has told of the same process.
func (r *killReader) close() {
	kill := r.open
	r.open = nil
	if kill == nil || kill.pid == "" && kill.victimIn == "" && !kill.global && !kill.inCgroup {
		return
	}
	key := [2]string{kill.pid, kill.process}
	known := r.byProcess[key]
	if kill.pid == "" || known == nil || !sameNode(known.node, kill.node) || !near(known.when.time, kill.when.time, killLag, killLag) {
		r.byProcess[key] = kill
		r.kills = append(r.kills, kill)
		return
	}
	if known.victimIn == "" && kill.victimIn != "" {
		*known, *kill = *kill, *known
	}
	known.node = cmp.Or(known.node, kill.node)
	// SystemOOM is also raised when cAdvisor cannot read the cgroup, so the kernel's own words count for more.
	known.inCgroup = known.inCgroup || kill.inCgroup
	known.global = (known.global || kill.global) && !known.inCgroup && known.ranOut == ""
	known.held = cmp.Or(known.held, kill.held)
	known.when.time = cmp.Or(known.when.time, kill.when.time)
}
