// Package postmortem works out what killed a pod, from its status, its events or a pasted message.
package postmortem

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// The patterns follow evictionMessage and its kin in every release's wording. They match text
// from which squeeze has removed all spaces and quotes, so that no line wrap can break them.
const quantity = `(-?[\d.]+(?:[KMGTPE]i|[kMGTPm])?)`

var (
	lowOn        = regexp.MustCompile(`waslowonresource:\[?(memory|ephemeral-storage|inodes|pids|nodefs|imagefs)`)
	thresholdMet = regexp.MustCompile(`Thresholdquantity:` + quantity + `,available:(-?\d+(?:[KMGTPE]i|[kMGTPm])?)`)
	wasUsing     = regexp.MustCompile(`(Container|Pod)([a-z0-9.-]+?)wasusing` + quantity + `,(?:requestis|whichexceedsitsrequestof)(\d+(?:[KMGTPE]i|[kMGTPm])?)`)
	storageLimit = regexp.MustCompile(`(?:UsageofEmptyDirvolume([a-z0-9-]+?)exceedsthelimit|Container([a-z0-9-]+?)exceededitslocalephemeralstoragelimit|` +
		`storageusageexceedsthetotallimitofcontainers)(\d+(?:[KMGTPE]i|[kMGTPm])?)`)
	hadCondition = regexp.MustCompile(`nodehadcondition:\[?([A-Za-z]*)`)
	condition    = regexp.MustCompile(`(?:Memory|Disk|PID)Pressure`)
	didNotFit    = regexp.MustCompile(`Nodedidnthaveenoughresource:([\w./-]+),requested:(\d+),used:(\d+),capacity:(\d+)`)
	preemptedBy  = regexp.MustCompile(`Preemptedby(?:apod|pod(?:group)?([0-9a-f-]{36})|([\w.-]+/[\w.-]+?))onnode([a-z0-9.-]*[a-z0-9])`)
	sigkill      = regexp.MustCompile(`[Cc]ode:?137(\D|$)`)
	preempting   = regexp.MustCompile(`preemptingtoaccommodateahigherprioritypod(?::([a-z0-9.-]+/[a-z0-9.-]+))?`)
)

func squeeze(text string) string {
	text = strings.NewReplacer(`\n`, "", `\r`, "", `\"`, "").Replace(text)
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Quotation_Mark, r) || strings.ContainsRune("`>|\\\ufeff", r) {
			return -1
		}
		return r
	}, text)
}

// ErrNotRecognised is returned for text that holds no message of the kinds that we know.
var ErrNotRecognised = errors.New("that is no message of an eviction, preemption or OOM kill; paste the Message line or the events of 'kubectl describe pod'")

// Explain reads a pasted message.
func Explain(text string) (report.Death, error) {
	d := newDeath()
	if !d.read(text) {
		return report.Death{}, ErrNotRecognised
	}
	d.Evidence = "the message"
	if d.Cause == report.CauseOOMKilled || d.Cause == report.CauseUnknown {
		d.Evidence = map[report.Cause]string{
			report.CauseOOMKilled: "the message, which reads the same when the whole node runs out; 'why POD' can tell them apart",
			report.CauseUnknown:   onlySIGKILL,
		}[d.Cause]
	}
	return d.finish(), nil
}

const onlySIGKILL = "exit code 137 is any SIGKILL: an OOM kill, a failed probe, or a shutdown that outlasted its grace period"

// death is a verdict being worked out.
type death struct {
	report.Death
	// blamed are the containers that the message says were over their own request.
	blamed []string
	// podLevel is true when the message gives the whole pod's usage.
	podLevel bool
	// unblamed is the most that the other containers can have used: their requests.
	unblamed int64
	volume   string
}

func newDeath() *death {
	return &death{Death: report.Death{TypeMeta: report.Type("PodDeath"), Cause: report.CauseUnknown, Confidence: report.Unsure}}
}

// read fills in what a message tells, and reports whether it is one that we know.
func (d *death) read(message string) bool {
	text := squeeze(message)
	verdict := func(cause report.Cause) bool {
		d.Cause, d.Confidence = cause, report.Certain
		return true
	}
	if m := lowOn.FindStringSubmatch(text); m != nil {
		d.readPressure(m[1], text)
		return verdict(pressureOn(m[1]))
	}
	if m := storageLimit.FindStringSubmatch(text); m != nil {
		d.volume, d.Container, d.LimitBytes, d.Resource = m[1], m[2], amount(m[3]), "ephemeral-storage"
		return verdict(report.CauseStorageLimit)
	}
	if m := hadCondition.FindStringSubmatch(text); m != nil {
		d.Resource = strings.Join(condition.FindAllString(m[1], -1), ", ")
		return verdict(report.CauseRefusedUnderPressure)
	}
	if m := didNotFit.FindStringSubmatch(text); m != nil {
		d.Resource = m[1]
		if used, capacity := amount(m[3]), amount(m[4]); d.inBytes() && used != nil && capacity != nil {
			d.RequestBytes, d.AvailableBytes = amount(m[2]), new(*capacity-*used)
		}
		return verdict(report.CauseDidNotFit)
	}
	if m := preemptedBy.FindStringSubmatch(text); m != nil {
		d.Preemptor, d.Node = m[1]+m[2], m[3]
		return verdict(report.CausePreempted)
	}
	if m := preempting.FindStringSubmatch(text); m != nil {
		d.Preemptor = m[1]
		return verdict(report.CausePreempted)
	}
	for _, phrase := range []struct {
		text       string
		cause      report.Cause
		confidence report.Confidence
	}{
		{"Preemptedinordertoadmitcriticalpod", report.CausePreemptedByKubelet, report.Certain},
		{"preemptedbyKubelet", report.CausePreemptedByKubelet, report.Certain},
		{"imminentnodeshutdown", report.CauseNodeShutdown, report.Certain},
		{"nodeisshuttingdown", report.CauseNodeShutdown, report.Certain},
		{"EvictionAPI:evicting", report.CauseEvictionAPI, report.Certain},
		{"nodenolongerexists", report.CauseNodeLost, report.Certain},
		{"deletingduetoNoExecutetaint", report.CauseNodeLost, report.Likely},
		{"MarkingfordeletionPod", report.CauseNodeLost, report.Likely},
		{"isunresponsive", report.CauseNodeLost, report.Likely},
		{"SystemOOMencountered", report.CauseNodeOOM, report.Certain},
		{"OOMKilled", report.CauseOOMKilled, report.Likely},
		{"OutOfmemory", report.CauseDidNotFit, report.Certain},
		{"OutOfcpu", report.CauseDidNotFit, report.Certain},
	} {
		if strings.Contains(text, phrase.text) {
			d.Cause, d.Confidence = phrase.cause, phrase.confidence
			return true
		}
	}
	return sigkill.MatchString(text)
}

func pressureOn(name string) report.Cause {
	switch name {
	case "memory":
		return report.CauseMemoryPressure
	case "pids":
		return report.CausePIDPressure
	}
	return report.CauseDiskPressure
}

func (d *death) inBytes() bool {
	return d.Resource == "memory" || d.Resource == "ephemeral-storage" || strings.HasPrefix(d.Resource, "hugepages-")
}

func (d *death) readPressure(name, text string) {
	d.Resource = name
	if m := thresholdMet.FindStringSubmatch(text); m != nil && d.inBytes() {
		d.ThresholdBytes, d.AvailableBytes = amount(m[1]), amount(m[2])
	} else if m != nil {
		d.Threshold, d.Available = amount(m[1]), amount(m[2])
	}
	var usage, request int64
	for _, m := range wasUsing.FindAllStringSubmatch(text, -1) {
		used, requested := amount(m[3]), amount(m[4])
		// kubectl describe prints the message twice.
		if used == nil || requested == nil || d.podLevel || slices.Contains(d.blamed, m[2]) {
			continue
		}
		if d.podLevel = m[1] == "Pod"; !d.podLevel {
			d.blamed = append(d.blamed, m[2])
		}
		usage, request = usage+*used, request+*requested
		d.UsageBytes, d.RequestBytes = &usage, &request
	}
	d.Container = strings.Join(d.blamed, ",")
}

// amount reads a quantity, which is negative when a cgroup was over its limit.
func amount(text string) *int64 {
	digits, negative := strings.CutPrefix(text, "-")
	q, err := units.ParseQuantity(digits)
	if err != nil {
		return nil
	}
	if negative {
		return new(-units.Value(q))
	}
	return new(units.Value(q))
}
