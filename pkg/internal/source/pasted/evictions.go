package pasted

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// evictionRound is what the eviction manager has logged since it last set out to reclaim something.
type evictionRound struct {
	resource string
	// signals are those whose thresholds were met, which only -v=3 logs.
	signals []string
	// queue is its ranking, less the pods that it has since found to be exempt.
	queue []snapshot.Ref
	// evicted is how many of those have gone.
	evicted int
	// lastLine is the time of the last of its lines.
	lastLine time.Time
}

// longestRound is how long a round can be silent, which it is for a pod's grace period.
const longestRound = 10 * time.Minute

// The lines of managerImpl.synchronize without their spaces: printed up to 1.20, and structured since.
var (
	reclaiming = regexp.MustCompile(`(?:attemptingtoreclaim|mustevictpod\(s\)toreclaim)(?:.*?resourceName(?:=|":)")?` +
		`(memory|ephemeral-storage|inodes|pids|nodefs|imagefs)`)
	signalMet = regexp.MustCompile(`graceperiodssatisfied.*?signal(?:=|":)"?(\w+\.(?:available|inodesFree))`)
	ranked    = regexp.MustCompile(`podsrankedforeviction(.*)`)
	spared    = regexp.MustCompile(`cannotevictacritical(?:static)?pod(.*)`)
	evicted   = regexp.MustCompile(`manager:pod(.*?)(?:isevictedsuccessfully|failedtoevict)(.*)`)
	// awaited follows every eviction, and may be all that was pasted of one.
	awaited = regexp.MustCompile(`manager:pods(.*?)evicted,waitingforpodtobecleanedup(.*)`)

	podMention = regexp.MustCompile(`([a-z0-9][a-z0-9.-]*)_([a-z0-9-]+)\(([0-9a-f-]*)\)|` +
		`\{"name":"([\w.-]+)","namespace":"([a-z0-9-]+)"|([a-z0-9-]+)/([a-z0-9][a-z0-9.-]*)`)
)

// mention is a pod as a line names it.
type mention struct {
	ref snapshot.Ref
	uid types.UID
}

func mentionsIn(text string) []mention {
	var mentions []mention
	for _, m := range podMention.FindAllStringSubmatch(text, -1) {
		ref := snapshot.Ref{Namespace: cmp.Or(m[2], m[5], m[6]), Name: cmp.Or(m[1], m[4], m[7])}
		mentions = append(mentions, mention{ref: ref, uid: types.UID(m[3])})
	}
	return mentions
}

func (r *reader) readEvictionLine(text string, from origin) {
	round := &r.kubelet
	tight := withoutSpaces(text)
	if !from.clock.IsZero() && !round.lastLine.IsZero() && from.clock.Sub(round.lastLine).Abs() > longestRound {
		*round = evictionRound{}
		r.lastEvicted = snapshot.Ref{}
	}
	if resource := firstGroup(reclaiming, tight); resource != "" {
		round.reclaim(resource)
		r.lastEvicted = snapshot.Ref{}
	}
	defer func() { round.lastLine = from.clock }()
	if signal := firstGroup(signalMet, tight); signal != "" && !slices.Contains(round.signals, signal) {
		round.signals = append(round.signals, signal)
	}
	if strings.Contains(tight, "withoutevictingpods") || strings.Contains(tight, "noresourcesarestarved") {
		*round = evictionRound{}
	}
	if list := firstGroup(ranked, tight); list != "" {
		round.rank(rankingIn(text, list))
	}
	for _, pod := range mentionsIn(firstGroup(spared, tight)) {
		round.queue = slices.DeleteFunc(round.queue, func(ref snapshot.Ref) bool { return ref == pod.ref })
	}
	if match := evicted.FindStringSubmatch(tight); match != nil {
		r.logEvictions(victimIn(match[1], match[2]), text, from)
	}
	if match := awaited.FindStringSubmatch(tight); match != nil {
		r.logEvictions(mentionsIn(match[1]+" "+listIn(text, match[2])), text, from)
	}
}

// listIn returns a list of pods without its spaces, unless they are what parts it, as from 1.22 to 1.26.
func listIn(text, tight string) string {
	_, spaced, found := strings.Cut(text, "pods=")
	if found && !strings.Contains(tight, ",") && strings.Count(tight, "/") > 1 {
		return spaced
	}
	return tight
}

func rankingIn(text, tight string) []mention { return mentionsIn(listIn(text, tight)) }

// victimIn finds the pod in the middle of the old wording, or at the end of the new one.
func victimIn(middle, end string) []mention {
	if ref := objectIn(strings.Replace(end, "pod=", " pod=", 1)); ref.Name != "" {
		return []mention{{ref: ref}}
	}
	return mentionsIn(middle)
}

func (e *evictionRound) reclaim(resource string) {
	if e.queue != nil || e.evicted > 0 {
		*e = evictionRound{signals: e.signals}
	}
	e.resource = resource
}

func (e *evictionRound) rank(pods []mention) {
	if e.evicted > 0 {
		*e = evictionRound{}
	}
	e.queue = nil
	for _, pod := range pods {
		e.queue = append(e.queue, pod.ref)
	}
}

// account says what the round tells of an evicted pod. A pod out of turn went for a storage limit, or in a round that was left out.
func (e *evictionRound) account(pod snapshot.Ref) snapshot.Pasted {
	place := slices.Index(e.queue, pod)
	inTurn := e.evicted == 0 && (e.queue == nil || place >= 0) || place == e.evicted
	if !inTurn {
		return snapshot.Pasted{}
	}
	told := snapshot.Pasted{Resource: e.resource, Rank: place + 1}
	if len(e.signals) == 1 {
		told.Signal = e.signals[0]
	}
	e.signals = nil
	e.evicted = max(place, 0) + 1
	return told
}

func (r *reader) logEvictions(pods []mention, text string, from origin) {
	for _, pod := range pods {
		if r.lastEvicted == pod.ref {
			continue
		}
		r.lastEvicted = pod.ref
		told := r.kubelet.account(pod.ref)
		told.Form = snapshot.KubeletLog
		told.Stamp = from.stamp
		r.logged = append(r.logged, snapshot.Event{
			Kind: "Pod", Namespace: pod.ref.Namespace, Name: pod.ref.Name, UID: pod.uid,
			Reason: "Evicted", Message: ownWords(text), Source: "kubelet", Node: from.node, Pasted: &told,
		})
	}
}

var klogPrefix = regexp.MustCompile(`^.*?\.go:\d+\] +`)

func ownWords(text string) string { return klogPrefix.ReplaceAllString(text, "") }
