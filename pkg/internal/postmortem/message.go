package postmortem

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// The patterns follow evictionMessage and its kin in every release's wording. They match text
// from which squeeze has removed all spaces and quotes, so that no line wrap can break them.
const (
	suffix        = `(?:[KMGTPE]i|[kMGTPm])?`
	quantity      = `(-?[\d.]+` + suffix + `)`
	wholeQuantity = `(\d+` + suffix + `)`
)

var (
	lowOnResource = regexp.MustCompile(`waslowonresource:\[?(memory|ephemeral-storage|inodes|pids|nodefs|imagefs)`)
	thresholdMet  = regexp.MustCompile(`Thresholdquantity:` + quantity + `,available:(-?\d+` + suffix + `)`)
	wasUsing      = regexp.MustCompile(`(Container|Pod)([a-z0-9.-]+?)wasusing` + quantity +
		`,(?:requestis|whichexceedsitsrequestof)` + wholeQuantity)
	storageLimit = regexp.MustCompile(`(?:UsageofEmptyDirvolume([a-z0-9-]+?)exceedsthelimit` +
		`|Container([a-z0-9-]+?)exceededitslocalephemeralstoragelimit` +
		`|storageusageexceedsthetotallimitofcontainers)` + wholeQuantity)
	hadCondition      = regexp.MustCompile(`nodehadcondition:\[?([A-Za-z]*)`)
	pressureCondition = regexp.MustCompile(`(?:Memory|Disk|PID)Pressure`)
	didNotFit         = regexp.MustCompile(`Nodedidnthaveenoughresource:([\w./-]+),requested:(\d+),used:(\d+),capacity:(\d+)`)
	preemptedBy       = regexp.MustCompile(`Preemptedby(?:apod|pod(?:group)?([0-9a-f-]{36})|([\w.-]+/[\w.-]+?))` +
		`onnode([a-z0-9.-]*[a-z0-9])`)
	preempting = regexp.MustCompile(`preemptingtoaccommodateahigherprioritypod(?::([a-z0-9.-]+/[a-z0-9.-]+))?`)
	sigkill    = regexp.MustCompile(`[Cc]ode:?137(\D|$)`)
)

// phrases are the messages that tell a cause and nothing more. The first that is found counts.
var phrases = []struct {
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
}

func squeeze(text string) string {
	text = strings.NewReplacer(`\n`, "", `\r`, "", `\"`, "").Replace(text)
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Quotation_Mark, r) || strings.ContainsRune("`>|\\\ufeff", r) {
			return -1
		}
		return r
	}, text)
}

// parseMessage returns what a message tells, or nil if it is none that we know.
func parseMessage(message string) *verdict {
	v := newVerdict()
	if !v.readMessage(message) {
		return nil
	}
	return v
}

// readMessage fills in what a message tells, and reports whether it is one that we know.
func (v *verdict) readMessage(message string) bool {
	text := squeeze(message)
	return v.readPressure(text) ||
		v.readStorageLimit(text) ||
		v.readRefusal(text) ||
		v.readDidNotFit(text) ||
		v.readPreemption(text) ||
		v.readPhrase(text) ||
		sigkill.MatchString(text)
}

func (v *verdict) readPressure(text string) bool {
	match := lowOnResource.FindStringSubmatch(text)
	if match == nil {
		return false
	}
	v.death.Resource = match[1]
	v.setCause(pressureOn(v.death.Resource), report.Certain)
	v.readThreshold(text)
	v.readUsage(text)
	return true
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

func (v *verdict) readThreshold(text string) {
	match := thresholdMet.FindStringSubmatch(text)
	if match == nil {
		return
	}
	threshold := parseAmount(match[1])
	available := parseAmount(match[2])
	if v.inBytes() {
		v.death.ThresholdBytes = threshold
		v.death.AvailableBytes = available
	} else {
		v.death.Threshold = threshold
		v.death.Available = available
	}
}

// readUsage totals the usage and the requests of all that the message blames.
func (v *verdict) readUsage(text string) {
	var totalUsage, totalRequest int64
	for _, match := range wasUsing.FindAllStringSubmatch(text, -1) {
		kind := match[1]
		name := match[2]
		usage := parseAmount(match[3])
		request := parseAmount(match[4])
		// kubectl describe prints the message twice.
		counted := v.podLevel || slices.Contains(v.blamed, name)
		if counted || usage == nil || request == nil {
			continue
		}
		if kind == "Pod" {
			v.podLevel = true
		} else {
			v.blamed = append(v.blamed, name)
		}
		totalUsage += *usage
		totalRequest += *request
		v.death.UsageBytes = &totalUsage
		v.death.RequestBytes = &totalRequest
	}
	v.death.Container = strings.Join(v.blamed, ",")
}

func (v *verdict) readStorageLimit(text string) bool {
	match := storageLimit.FindStringSubmatch(text)
	if match == nil {
		return false
	}
	v.setCause(report.CauseStorageLimit, report.Certain)
	v.death.Resource = "ephemeral-storage"
	v.emptyDir = match[1]
	v.death.Container = match[2]
	v.death.LimitBytes = parseAmount(match[3])
	return true
}

func (v *verdict) readRefusal(text string) bool {
	match := hadCondition.FindStringSubmatch(text)
	if match == nil {
		return false
	}
	v.setCause(report.CauseRefusedUnderPressure, report.Certain)
	conditions := pressureCondition.FindAllString(match[1], -1)
	v.death.Resource = strings.Join(conditions, ", ")
	return true
}

func (v *verdict) readDidNotFit(text string) bool {
	match := didNotFit.FindStringSubmatch(text)
	if match == nil {
		return false
	}
	v.setCause(report.CauseDidNotFit, report.Certain)
	v.death.Resource = match[1]
	requested := parseAmount(match[2])
	used := parseAmount(match[3])
	capacity := parseAmount(match[4])
	if v.inBytes() && used != nil && capacity != nil {
		v.death.RequestBytes = requested
		v.death.AvailableBytes = new(*capacity - *used)
	}
	return true
}

// readPreemption knows the wording of the Preempted event, and that of the DisruptionTarget condition.
func (v *verdict) readPreemption(text string) bool {
	if match := preemptedBy.FindStringSubmatch(text); match != nil {
		v.setCause(report.CausePreempted, report.Certain)
		v.death.Preemptor = cmp.Or(match[1], match[2]) // A UID, or a name.
		v.death.Node = match[3]
		return true
	}
	if match := preempting.FindStringSubmatch(text); match != nil {
		v.setCause(report.CausePreempted, report.Certain)
		v.death.Preemptor = match[1]
		return true
	}
	return false
}

func (v *verdict) readPhrase(text string) bool {
	for _, phrase := range phrases {
		if strings.Contains(text, phrase.text) {
			v.setCause(phrase.cause, phrase.confidence)
			return true
		}
	}
	return false
}

// parseAmount reads a quantity, which is negative when a cgroup was over its limit, or returns nil.
func parseAmount(text string) *int64 {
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
