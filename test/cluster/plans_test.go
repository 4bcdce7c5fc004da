//go:build cluster

package cluster

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/played"
	"github.com/kubectl-headroom/kubectl-headroom/test/scenario"
)

// TestPlans has the real controllers roll out the plans for generated clusters.
func TestPlans(t *testing.T) {
	cluster := played.Start(t)
	var cases, changed, short int
	for _, seed := range planSeeds(t) {
		s := scenario.DrawExposed(seed)
		t.Run(s.Name, func(t *testing.T) {
			var plan report.Plan
			after := cluster.Obey(t, s, func(settle func()) {
				plan = harness.HeadroomJSON[report.Plan](t, cluster.Lab, "plan")
				// Users paste all at once, wait for each rollout, or apply the patches with either tool.
				switch seed % 4 {
				case 0:
					applyPatches(t, cluster.Lab)
				case 3:
					kustomize(t, cluster.Lab)
				case 1:
					for _, line := range commandsOf(&plan) {
						cluster.Lab.RunLine(t, line)
						settle()
					}
				default:
					cluster.Lab.RunLine(t, strings.Join(commandsOf(&plan), " && "))
				}
			})
			if after.Preempted != nil || after.Unfinished != nil {
				t.Errorf("preempted: %v; unfinished: %v\n%s", after.Preempted, after.Unfinished, strings.Join(after.Timeline, "\n"))
			}
			rolled := slices.DeleteFunc(slices.Clone(plan.Items), func(c report.Change) bool { return c.Patch == "" })
			checkChanged(t, rolled, after.Pods)
			for _, pod := range after.Pods {
				isVictim := func(c report.Change) bool { return pod.Labels["app"] == c.Metadata.Name && !c.Culprit }
				if slices.ContainsFunc(rolled, isVictim) && played.UsageOf(pod) > requestOf(pod) {
					t.Errorf("%s is still over its request", pod.Name)
				}
			}
			cases++
			changed += min(len(rolled), 1)
			if slices.ContainsFunc(plan.Items, func(c report.Change) bool { return c.Change == report.ChangeCapacity }) {
				short++
			}
		})
	}
	t.Logf("of %d plans, %d changed something, and %d had no room for some change", cases, changed, short)
	if cases >= 100 && changed*100 < cases*80 || changed == 0 {
		t.Error("too few changed anything")
	}
}

func planSeeds(t *testing.T) (seeds []uint64) {
	t.Helper()
	if testing.Short() {
		return []uint64{3, 4, 22, 89}
	}
	first := firstSeed(t)
	t.Logf("HEADROOM_SEED=%d draws the same cases again", first)
	for i := range numberFrom(t, "HEADROOM_CASES", 100) {
		seeds = append(seeds, first+uint64(i))
	}
	return seeds
}

// commandsOf returns a plan's commands in the order in which they are printed.
func commandsOf(plan *report.Plan) (lines []string) {
	add := func(line string) {
		if line != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if plan.First != nil {
		add(plan.First.Command)
	}
	for _, change := range plan.Items {
		if change.InPlace != nil {
			add(change.InPlace.Command)
		}
		add(change.Command)
		for _, leak := range change.IfALeak {
			add(leak.Command)
		}
	}
	return lines
}

// applyPatches gives kubectl each document of -o patch, both as the object's name and as the patch.
func applyPatches(t *testing.T, lab *harness.Lab) {
	t.Helper()
	patches := lab.Headroom(t, "plan", "-o", "patch").Stdout
	if patches == "" {
		return
	}
	for document := range strings.SplitSeq(patches, "---\n") {
		file := save(t, t.TempDir(), "patch.yaml", document)
		t.Logf("%s%s", document, lab.Kubectl(t, "patch", "-f", file, "--patch-file", file))
	}
}

func kustomize(t *testing.T, lab *harness.Lab) {
	t.Helper()
	patches := lab.Headroom(t, "plan", "-o", "patch").Stdout
	if patches == "" {
		return
	}
	folder := t.TempDir()
	save(t, folder, "memory.yaml", patches)
	save(t, folder, "workloads.yaml", lab.Kubectl(t, "get", "deployments,statefulsets,daemonsets", "-o", "yaml"))
	save(t, folder, "kustomization.yaml", "resources: [workloads.yaml]\npatches: [{path: memory.yaml}]\n")
	t.Logf("%s%s", patches, lab.Kubectl(t, "replace", "--validate=false", "-k", folder))
}

func save(t *testing.T, folder, name, content string) string {
	t.Helper()
	file := filepath.Join(folder, name)
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

// checkChanged takes a workload's pods to be those with its name as their label "app".
func checkChanged(t *testing.T, changes []report.Change, pods []*corev1.Pod) {
	t.Helper()
	for _, change := range changes {
		for _, pod := range pods {
			if pod.Labels["app"] != change.Metadata.Name {
				continue
			}
			containers := slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers)
			resources := containers[slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == change.Container })].Resources
			got := resources.Requests.Memory()
			if change.Change == report.ChangeLimit {
				got = resources.Limits.Memory()
			}
			if got.Value() != *change.ToBytes {
				t.Errorf("container %s of %s has a %s of %s, not %.0fMi", change.Container, pod.Name, change.Change, got, mebibytes(*change.ToBytes))
			}
			if change.QOSClass != "" && change.QOSClass != string(pod.Status.QOSClass) {
				t.Errorf("%s is %s, not %s", pod.Name, pod.Status.QOSClass, change.QOSClass)
			}
		}
	}
}

// requestOf is for a pod whose init containers are all sidecars.
func requestOf(pod *corev1.Pod) (total int64) {
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		total += container.Resources.Requests.Memory().Value()
	}
	return total
}
