package test

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// loggedOrders returns each ranking in a kubelet's log.
func loggedOrders(t *testing.T, recording, node string) [][]string {
	t.Helper()
	var orders [][]string
	log := readFile(t, filepath.Join("recordings", recording, "kubelet-"+node+".log"))
	for _, match := range regexp.MustCompile(`pods ranked for eviction" pods=(\[.*\])`).FindAllStringSubmatch(log, -1) {
		var order []string
		if err := json.Unmarshal([]byte(match[1]), &order); err != nil {
			t.Fatal(err)
		}
		orders = append(orders, order)
	}
	return orders
}

func TestOrderIsTheKubelets(t *testing.T) {
	for _, c := range []struct {
		recording, node string
		flags           []string
	}{
		{"memory", "aks-like", nil},
		{"memory", "reserved", nil},
		{"memory", "reserved", []string{"--source=metrics-server"}},
		{"edges", "soft", nil},
		{"edges", "disk", []string{"--resource=disk"}},
	} {
		t.Run(c.node+strings.Join(c.flags, ""), func(t *testing.T) {
			// The pods in kube-system are the static pod, a critical pod and the one that supplied the pressure.
			want := slices.DeleteFunc(loggedOrders(t, c.recording, c.node)[0], func(pod string) bool { return strings.HasPrefix(pod, "kube-system/") })
			var got []string
			for _, pod := range answer[report.PodList](t, append(c.flags, "pods", "node/"+c.node, recorded(t, c.recording+"/before"))...).Items {
				if pod.Exempt != (pod.Metadata.Namespace == "kube-system") || pod.Exempt != (pod.Rank == 0) {
					t.Errorf("%s: exempt %v, rank %d", pod.Metadata.Ref(), pod.Exempt, pod.Rank)
				}
				if !pod.Exempt {
					got = append(got, pod.Metadata.Ref().String())
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("printed %v\nthe kubelet ranked %v", got, want)
			}
		})
	}
}

// allocatableMemory.available crosses its threshold when the pods cgroup uses more than allocatable.
// The test calculates the headroom that way from the raw recording, independently of our code.
func TestHeadroomIsAllocatableLessThePodsCgroup(t *testing.T) {
	allocatable := map[string]int64{"aks-like": 1247996 << 10, "reserved": 876284 << 10}
	for _, node := range answer[report.NodeList](t, recorded(t, "memory/before")).Items {
		var summary struct {
			Node struct {
				SystemContainers []struct {
					Name   string
					Memory struct{ WorkingSetBytes int64 }
				}
			}
		}
		name := node.Metadata.Name
		if err := json.Unmarshal([]byte(readFile(t, "recordings/memory/before/kubelets/"+name+"/summary.json")), &summary); err != nil {
			t.Fatal(err)
		}
		want := allocatable[name]
		for _, c := range summary.Node.SystemContainers {
			if c.Name == "pods" {
				want -= c.Memory.WorkingSetBytes
			}
		}
		if *node.HeadroomBytes != want || node.LimitedBy != "allocatableMemory.available" || node.Basis != report.Measured {
			t.Errorf("%s: headroom %d by %s (%s), want %d", name, *node.HeadroomBytes, node.LimitedBy, node.Basis, want)
		}
		delete(allocatable, name)
	}
	if len(allocatable) > 0 {
		t.Errorf("no rows for %v", allocatable)
	}
}

func TestReplayPrintsWhatTheLiveRunPrinted(t *testing.T) {
	for _, recording := range []string{"memory/before", "memory/after", "edges/before", "node-loss/during"} {
		live, file := recorded(t, recording), filepath.Join(t.TempDir(), "saved.json.gz")
		if _, stderr, status := run(t, "snapshot", file, live); status != 0 {
			t.Fatal(stderr)
		}
		for _, command := range []string{"nodes", "nodes --grow 600Mi", "nodes --source metrics-server", "pods -A", "pods -n default", "nodes --resource disk", "check"} {
			args := append(strings.Fields(command), "-o", "json")
			want, _, _ := run(t, append(args, live)...)
			got, _, _ := run(t, append(args, "--from", file)...)
			// The suggested commands name the file instead of the cluster.
			got = strings.ReplaceAll(got, "--from "+file, strings.Replace(live, "=", " ", 1))
			want = regexp.MustCompile(`--kubeconfig \S+ (--context recording)`).ReplaceAllString(want, "$1")
			if got != want || !strings.Contains(got, "metadata") {
				t.Errorf("%s, %s: the replay printed\n%s\nand the live run\n%s", recording, command, got, want)
			}
		}
	}
}
