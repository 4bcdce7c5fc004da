package termination

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A paste can hold anything around a message, including secrets, and nothing marks where the message starts or ends.
// So an answer quotes only the parts of a paste that match a known pattern. Every pattern here is for squeezed text.

// logLines are the lines of the kubelet and the kernel that tell of a termination. Like a wording, each is quoted by itself.
var logLines = regexp.MustCompile(strings.Join([]string{
	`[Ee]victionmanager:pods?(?:[\w.-]+\([0-9a-f-]*\))?(?:isevictedsuccessfully|failedtoevict|evicted,waitingforpodtobecleanedup)`,
	`Memorycgroupoutofmemory|Outofmemory(?:\(oom_kill_allocating_task\))?:`,
	`Kill(?:ed)?process\d+\([^)]{0,16}\)`,
	`oom-kill:constraint=CONSTRAINT_(?:NONE|CPUSET|MEMORY_POLICY|MEMCG)`,
	`memory:usage\d+kB,limit\d+kB`,
	`SystemOOMencountered`,
	`(?:Liveness|Startup)probe(?:failed|errored)`,
}, "|"))

// phrases complete the sentences of which a wording or a log line is the core. A phrase is quoted only next to such a core.
// A value at the end of a phrase is in a named group, so that it is cut at the next space.
var phrases = compileAll(
	`Pod(?:wasrejected(?:asthe)?|wasterminatedinresponseto|was|ephemerallocal)?`, `The(?:node)?`, `Init`,
	`Thresholdquantity:`+quantity+`,available:(?P<available>-?`+wholeQuantity+`)`,
	`(?:Container|Pod)[a-z0-9.-]+?wasusing`+quantity+`,(?:requestis|whichexceedsitsrequestof)(?P<request>`+wholeQuantity+`)`,
	`haslargerconsumptionof(?:memory|ephemeral-storage)`,
	`node\(s\)didntmatchPodsnodeaffinity/selector`,
	`willberestarted`, `toaccommodateacriticalpod`, `Taintmanager|PodGC|default-scheduler`, `\(memorylimittoolow\?\)`,
	`[Ee]xit`, `bootid:[0-9a-f-]{36}`,
	`pod=(?P<pod>[a-z0-9-]+/[a-z0-9.-]+)`,
	`(?:total-vm|anon-rss|file-rss|shmem-rss|pgtables):\d+kB`, `(?:UID:?|oom_score_adj:|failcnt)(?P<number>-?\d+)`,
	`victimprocess:[^,]{1,16},pid:(?P<pid>\d+)`,
)

func compileAll(patterns ...string) []*regexp.Regexp {
	compiled := make([]*regexp.Regexp, len(patterns))
	for i, pattern := range patterns {
		compiled[i] = regexp.MustCompile(pattern)
	}
	return compiled
}

// span is a recognised part of a squeezed text.
type span struct {
	start, end int
	hasCore    bool
}

// recognised returns the parts of a pasted message that are in known words, and leaves out everything else.
func recognised(message string) string {
	text := squeeze(message)
	var spans []span
	add := func(matches []*match, isCore bool) {
		for _, m := range matches {
			if !m.hasProseForName() {
				spans = append(spans, span{m.start(), m.endOfLastValue(), isCore})
			}
		}
	}
	for _, known := range slices.Concat(wordings, hints) {
		add(text.findAll(known.pattern), true)
	}
	add(text.findAll(logLines), true)
	for _, phrase := range phrases {
		add(text.findAll(phrase), false)
	}

	var parts []string
	for _, s := range joinAdjacent(text, spans) {
		if s.hasCore {
			end := len(strings.TrimRight(text.text[:s.end], ",:;"))
			parts = append(parts, text.slice(s.start, end).wordsWithQuotes())
		}
	}
	return strings.Join(slices.Compact(parts), " ... ")
}

// joinAdjacent extends each span over the punctuation after it, and joins the spans that then touch.
func joinAdjacent(text squeezed, spans []span) (joined []span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	for _, s := range spans {
		s.end = len(text.text) - len(strings.TrimLeft(text.text[s.end:], ".,:;)]"))
		if last := len(joined) - 1; last >= 0 && s.start <= joined[last].end {
			joined[last].end = max(joined[last].end, s.end)
			joined[last].hasCore = joined[last].hasCore || s.hasCore
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}
