package test

import (
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// The snapshots are of one afternoon on two real nodes. The indexer leaks, and checkout is over its request.
const (
	leakingNode = "ip-10-0-123-45.eu-central-1.compute.internal"
	indexerPod  = "search/indexer-8596659f96-m9bxw"
	checkoutApp = "checkout-api-payments-gateway-reconciler-eu"
	checkoutPod = "shop/" + checkoutApp + "-6bddfcdcf6-ww7vp"
)

func saved(name string) string { return "--from=testdata/snapshots/" + name + ".json.gz" }

func changesTo(name string, changes []report.Change) []report.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c report.Change) bool { return c.Metadata.Name != name })
}

func onlyChange(t *testing.T, name string, changes []report.Change) report.Change {
	t.Helper()
	own := changesTo(name, changes)
	if len(own) != 1 {
		t.Fatalf("%s has the changes %+v", name, own)
	}
	return own[0]
}

// changesNothingHarmful fails if an output deletes a pod, joins commands, or gives a container a first or lower limit.
func changesNothingHarmful(t *testing.T, args ...string) {
	t.Helper()
	harmful := regexp.MustCompile(`kubectl delete|&&|If leak|(?i)(give \S+( \S+ in \S+)? a memory limit|limit container|and limit it)`)
	for _, format := range []string{"wide", "json", "csv"} {
		stdout, stderr, status := run(t, append(args, "-o", format)...)
		if found := harmful.FindString(stdout); found != "" || status == 1 {
			t.Errorf("%v -o %s has %q, and the status %d: %s", args, format, found, status, stderr)
		}
	}
	found := answer[struct {
		Advice report.Advice
		Items  []struct {
			report.Change
			Changes []report.Change
		}
	}](t, args...)
	changes := found.Advice.Changes
	for _, item := range found.Items {
		changes = append(append(changes, item.Change), item.Changes...)
	}
	for _, change := range changes {
		if change.Change == report.ChangeLimit && (change.FromBytes == nil || *change.ToBytes < *change.FromBytes) || change.IfALeak != nil {
			t.Errorf("%v has %+v", args, change)
		}
	}
}

func TestOneSampleGivesNoDeletionAndNoLimit(t *testing.T) {
	sources := []string{saved("shop")}
	for _, name := range []string{"leak-tight", "resize-deferred", "leaker-evicted", "leak-outgrown", "being-evicted", "grower-evicted"} {
		sources = append(sources, saved(name))
	}
	busyDay, _ := filepath.Glob("recordings/busy-day/*.json.gz")
	if len(busyDay) != 6 {
		t.Fatalf("found %v", busyDay)
	}
	for _, file := range busyDay {
		sources = append(sources, "--from="+file)
	}
	for _, source := range sources {
		for _, question := range [][]string{{"plan", "-A"}, {"why", "-A"}, {"check"}} {
			changesNothingHarmful(t, append(question, source)...)
		}
		for _, node := range answer[report.NodeList](t, "nodes", source).Items {
			changesNothingHarmful(t, "plan", "node/"+node.Metadata.Name, source)
			changesNothingHarmful(t, "why", "node/"+node.Metadata.Name, source)
		}
		for _, pod := range answer[report.PodList](t, "pods", "-A", source).Items {
			if pod.Exposure == report.Exposed {
				changesNothingHarmful(t, "pod", pod.Metadata.Ref().String(), source)
			}
		}
	}
}

// A larger request for the leak was deferred by the kubelet, and later left the pod Pending.
func TestAPodThatMayLeakIsNotMovedBehindItsNeighbours(t *testing.T) {
	for _, snapshot := range []string{"leak-tight", "resize-deferred"} {
		pod := answer[report.Pod](t, "pod", indexerPod, saved(snapshot))
		if len(pod.Advice.Changes) > 0 || len(pod.Fixes) > 0 || pod.Advice.RemedyID != "needs-history" {
			t.Errorf("%s: got %+v, and the fixes %+v", snapshot, pod.Advice, pod.Fixes)
		}
	}
}

func TestWarnChangesNoAdvice(t *testing.T) {
	for _, source := range []string{saved("steady"), saved("leak-tight"), saved("shop"), "--demo"} {
		want := answer[report.Plan](t, "plan", "-A", source)
		for _, level := range []string{"1%", "5%", "35%", "90%"} {
			got := answer[report.Plan](t, "plan", "-A", source, "--warn", level)
			got.Warnings = want.Warnings
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s: --warn %s gives %+v, not %+v", source, level, got, want)
			}
			for _, pod := range answer[report.PodList](t, "pods", "-A", source).Items {
				advise := func(flags ...string) (commands []string) {
					if advice := answer[report.Pod](t, append(flags, "pod", pod.Metadata.Ref().String(), source)...).Advice; advice != nil {
						for _, change := range advice.Changes {
							commands = append(commands, change.Command)
						}
					}
					return commands
				}
				if got, want := advise("--warn="+level), advise(); level == "35%" && !slices.Equal(got, want) {
					t.Errorf("%s: --warn %s gives %s the commands %q, not %q", source, level, pod.Metadata.Name, got, want)
				}
			}
		}
	}
}

func TestAnEvictedLeakIsItsOwnProbableCause(t *testing.T) {
	death := answer[report.DeathList](t, "why", indexerPod, saved("leaker-evicted")).Items[0]
	if death.Culprits[0].Ref().String() != indexerPod || len(changesTo("indexer", death.Changes)) > 0 {
		t.Errorf("got %+v and %+v", death.Culprits, death.Changes)
	}
}

// The evicted pods are all of one Deployment.
func TestManyEvictionsTakeLinearTime(t *testing.T) {
	for _, question := range [][]string{{"why", "-A"}, {"plan", "-A"}, {"pod", "ns-0/w0-abc-0-e17"}} {
		allocations := func(snapshot string) float64 {
			return testing.AllocsPerRun(1, func() { run(t, append(question, saved(snapshot))...) })
		}
		if ratio := allocations("evicted-10000") / allocations("evicted-2000"); ratio > 7 {
			t.Errorf("%v: five times the evictions take %.1f times the allocations", question, ratio)
		}
	}
	if stdout, _, _ := run(t, "why", "-A", saved("evicted-2000")); strings.Count(stdout, "A possible cause") != 1 || strings.Count(stdout, "MemoryPressure") != 1 {
		t.Errorf("one workload should have one line:\n%.2000s", stdout)
	}
}

func TestWhyNamesOnlyThePodThatLeaked(t *testing.T) {
	for _, snapshot := range []string{"leaker-evicted", "pods-deleted"} {
		for _, target := range []string{"node/" + leakingNode, "deploy/indexer"} {
			list := answer[report.DeathList](t, "why", target, "-n", "search", saved(snapshot))
			for _, death := range list.Items {
				if len(death.Culprits) != 1 || death.Culprits[0].Ref().String() != indexerPod || !death.Culprits[0].Weak {
					t.Errorf("%s, %s: %s has the culprits %+v", snapshot, target, death.Metadata.Name, death.Culprits)
				}
			}
			if len(list.Items) == 0 || strings.Contains(list.Command, "node-agent") {
				t.Errorf("%s, %s: %d deaths, and next is %s", snapshot, target, len(list.Items), list.Command)
			}
		}
	}
}

// Its container app used 161Mi throughout, and its sidecar has a limit of its own.
func TestOnePodGetsOneAnswer(t *testing.T) {
	var inCheck []report.Change
	for _, finding := range answer[report.FindingList](t, "check", "-n", "shop", saved("steady")).Items {
		if finding.ID == "exposed-first-to-go" && finding.Level == report.LevelNote {
			inCheck = append(inCheck, finding.Changes...)
		}
	}
	want := onlyChange(t, checkoutApp, answer[report.Plan](t, "plan", "-n", "shop", saved("steady")).Items)
	if want.Change != report.ChangeRequest || *want.ToBytes <= 161*mebi || !strings.Contains(want.Command, " -c app ") {
		t.Fatalf("plan has %+v", want)
	}
	for asked, changes := range map[string][]report.Change{
		"check":                inCheck,
		"pod":                  answer[report.Pod](t, "pod", checkoutPod, saved("steady")).Advice.Changes,
		"why":                  answer[report.DeathList](t, "why", checkoutPod, saved("victim-evicted")).Items[0].Changes,
		"why, once it is gone": answer[report.DeathList](t, "why", checkoutPod, saved("pods-deleted")).Items[0].Changes,
	} {
		if got := onlyChange(t, checkoutApp, changes); got.Command != want.Command {
			t.Errorf("%s gives %s, and plan %s", asked, got.Command, want.Command)
		}
	}
}

// db-0, which ranked 4th, was then grown, and it alone was evicted.
func TestPodsWithinTheirRequestAreNotEvicted(t *testing.T) {
	node := answer[report.Node](t, "nodes", leakingNode, "--grow=800Mi", saved("right-sized"))
	if node.FirstToGoExposure != report.Shielded || len(node.Growth.Evicted) > 0 || !node.Growth.GrowerGoes {
		t.Errorf("the first to go is %s, and growth gives %+v", node.FirstToGoExposure, node.Growth)
	}
	pod := answer[report.Pod](t, "pod", "shop/"+checkoutApp+"-8997d57c-nstkf", saved("right-sized"))
	if pod.Exposure != report.Shielded || pod.Advice != nil || len(pod.Fixes) > 0 || len(pod.ReachedBy) == 0 {
		t.Errorf("got %+v", pod)
	}
	if plan := answer[report.Plan](t, "plan", "-n", "shop", saved("right-sized")); len(plan.Items) > 0 {
		t.Errorf("the plan has %+v", plan.Items)
	}
	death := answer[report.DeathList](t, "why", "shop/db-0", saved("grower-evicted")).Items[0]
	if death.Changes != nil || death.RemedyID != "needs-history" || death.Culprits[0].Name != "db-0" {
		t.Errorf("from one measurement, the pod that grew must get no larger request: %+v", death)
	}
}

// The replicas from before the limit of 100Mi used 161Mi.
func TestALimitThatKillsIsRaisedPastTheUsage(t *testing.T) {
	death := answer[report.DeathList](t, "why", "shop/"+checkoutApp+"-6c4586fd67-hnmpw", saved("oom-loop")).Items[0]
	isEnough := func(c report.Change) bool {
		return c.Change == report.ChangeLimit && c.Container == "app" && *c.ToBytes > 161*mebi
	}
	if !slices.ContainsFunc(death.Changes, isEnough) {
		t.Errorf("got %+v", death.Changes)
	}
}
