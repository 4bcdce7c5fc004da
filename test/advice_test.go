package test

import (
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

// A larger request was deferred by the kubelet, and later left the pod Pending.
func TestALeakerGetsALimitThatItsNodeCanHold(t *testing.T) {
	for _, snapshot := range []string{"leak-tight", "resize-deferred"} {
		pod := answer[report.Pod](t, "pod", indexerPod, saved(snapshot))
		change := onlyChange(t, "indexer", pod.Advice.Changes)
		if change.Change != report.ChangeLimit || change.Container != "indexer" || len(pod.Fixes) > 0 {
			t.Errorf("%s: got %+v, and the fixes %+v", snapshot, change, pod.Fixes)
		}
		if *change.ToBytes <= *pod.UsageBytes || *change.ToBytes >= *pod.UsageBytes+*pod.Host.HeadroomBytes {
			t.Errorf("%s: a limit of %d, with %d used and %d left", snapshot, *change.ToBytes, *pod.UsageBytes, *pod.Host.HeadroomBytes)
		}
		if pod.Advice.First == nil || pod.Advice.First.Command == "" || !strings.Contains(pod.Advice.Remedy, "OOM-killed instead of its neighbours") {
			t.Errorf("%s: got %+v", snapshot, pod.Advice)
		}
		if planned := onlyChange(t, "indexer", answer[report.Plan](t, "plan", "-A", saved(snapshot)).Items); *planned.ToBytes != *change.ToBytes {
			t.Errorf("%s: plan has %d, and pod %d", snapshot, *planned.ToBytes, *change.ToBytes)
		}
	}
}

func TestAnEvictedLeakerIsItsOwnCulprit(t *testing.T) {
	const allocatable = 1479 * mebi
	death := answer[report.DeathList](t, "why", indexerPod, saved("leaker-evicted")).Items[0]
	change := onlyChange(t, "indexer", death.Changes)
	if death.Culprits[0].Ref().String() != indexerPod || change.Change != report.ChangeLimit || *change.ToBytes >= allocatable {
		t.Errorf("got %+v and %+v", death.Culprits, change)
	}
}

func TestWhySendsNobodyToABystander(t *testing.T) {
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
		if finding.ID == "exposed-first-to-go" && finding.Level == "warning" {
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
func TestRightSizedPodsAreNoVictims(t *testing.T) {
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
	if change := onlyChange(t, "db", death.Changes); change.Change != report.ChangeLimit {
		t.Errorf("the grower gets %+v", change)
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
