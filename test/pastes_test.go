package test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
	"github.com/kubectl-headroom/kubectl-headroom/test/seeded"
)

// summarize puts the fields of a termination on one line, with sizes in Ki.
func summarize(d *report.Death) string {
	words := []string{strings.TrimPrefix(d.Metadata.Ref().String(), "/"), string(d.Cause), string(d.Confidence)}
	add := func(name string, value any) {
		if text := fmt.Sprint(value); text != "" && text != "0" && text != "false" {
			words = append(words, name+"="+text)
		}
	}
	size := func(name string, bytes *int64) {
		if bytes != nil {
			words = append(words, fmt.Sprintf("%s=%d", name, *bytes>>10))
		}
	}
	add("container", d.Container)
	add("process", d.Process)
	add("cgroup", d.Cgroup)
	add("actor", d.Actor)
	add("reason", d.Reason)
	add("signal", d.Signal)
	add("rank", d.Rank)
	size("threshold", d.ThresholdBytes)
	size("available", d.AvailableBytes)
	size("used", d.UsageBytes)
	add("atLeast", d.UsageIsPartial)
	size("request", d.RequestBytes)
	size("limit", d.LimitBytes)
	add("restarts", d.Restarts)
	add("times", d.Times)
	return strings.TrimSpace(strings.Join(words, " "))
}

func summarizeAll(items []report.Death) []string {
	var lines []string
	for i := range items {
		lines = append(lines, summarize(&items[i]))
	}
	slices.Sort(lines)
	return lines
}

func explained(t *testing.T, text string) []string {
	t.Helper()
	stdout, stderr, _ := run(t, "why", "--message", text, "-o", "json")
	var list report.DeathList
	if err := json.Unmarshal([]byte(stdout), &list); err != nil {
		return []string{stderr}
	}
	return summarizeAll(list.Items)
}

func pasteOf(t *testing.T, names string) string {
	t.Helper()
	var texts []string
	for name := range strings.FieldsSeq(names) {
		texts = append(texts, readFile(t, filepath.Join("testdata/pastes", name)))
	}
	return strings.Join(texts, "")
}

const checkout = "shop/checkout-api-payments-gateway-reconciler-eu-6c4586fd67-hnmpw"

// pastes has the expected terminations for each file, or for several files that are pasted together.
var pastes = map[string][]string{
	"evictor-autoscaler.txt":  {"web-1 EvictionAPI certain actor=cluster-autoscaler reason=ScaleDown"},
	"evictor-descheduler.txt": {"web-1 EvictionAPI certain actor=sigs.k8s.io.descheduler reason=LowNodeUtilization"},
	"evictor-karpenter.txt":   {"web-1 EvictionAPI certain actor=karpenter reason=Underutilized"},
	"kernel-event.txt":        {"OOMKilled likely process=app used=2884696 atLeast=true"},
	"kernel-node.txt":         {"NodeOOM certain process=app cgroup=node used=120 atLeast=true"},
	"kernel-own-limit.txt":    {"OOMKilled certain cgroup=container used=1048576 limit=1048576"},
	"kubelet-log.txt":         {"shop/web-1 KubeletEviction certain rank=1"},
	"oom-not-own-limit.txt":   {"web-1 NodeOOM likely process=app cgroup=pods used=2884696 atLeast=true restarts=1"},
	"probe.txt":               {"ProbeFailed certain container=app reason=liveness"},
	"rejected.txt":            {"Refused certain reason=NodeAffinity"},
	"pending.txt":             nil,
	"disk-bystander.txt":      {"DiskPressure certain container=app rank=1 threshold=31457280 available=24094024 used=2456 atLeast=true request=0"},

	"describe-oom.txt": {checkout + " OOMKilled likely container=app request=262144 limit=524288 restarts=21"},
	"describe-evicted.txt": {"search/indexer-8596659f96-m9bxw MemoryPressure certain container=app rank=1 " +
		"threshold=768000 available=760780 used=154132 atLeast=true request=71680"},
	"pod.json":    {"shop/api-7d9c6b5f48-x2x4q OOMKilled likely container=app request=262144 limit=524288 restarts=7"},
	"status.yaml": {"OOMKilled likely container=app restarts=3"},
	"events.txt": {
		"shop/agent-x7k2p DidNotFit certain",
		"shop/api-1 EvictionAPI certain actor=vpa-updater reason=EvictedByVPA",
		"shop/batch-1 Preempted certain",
		"shop/db-0 MemoryPressure certain container=db rank=1 used=204800 request=0",
		"shop/db-0 MemoryPressure certain container=db rank=1 used=97280 request=0",
		"shop/spot-1 EvictionAPI certain actor=aws-node-termination-handler reason=PodEviction",
	},
	"events-wide.txt": {
		"api-1 ProbeFailed certain container=app reason=startup times=4",
		"job-1 MemoryPressure certain container=app rank=1 used=97280 request=0",
		"web-1 EvictionAPI certain actor=acme-rebalancer reason=Rebalanced",
	},
	"pods.txt": {
		"data/load-1 DidNotFit certain",
		"data/load-2 OOMKilled likely restarts=2",
		"shop/api-7d9c6b5f48-x2x4q OOMKilled likely restarts=4",
		"shop/web-76cf6464df-z24h8 KubeletEviction certain",
	},
	"journal-v2-loop.txt": {"OOMKilled certain process=java cgroup=container used=524288 limit=524288 times=2"},
	"dmesg-v1.txt": {
		"NodeOOM certain process=V8 Worker cgroup=pods used=2097152 atLeast=true",
		"NodeOOM certain process=postgres cgroup=node used=1048576 atLeast=true",
		"OOMKilled certain process=ruby cgroup=pod used=262144 limit=262144",
	},
	"kubelet-old.txt": {"ci/runner-1 DiskPressure certain rank=1"},
	"kubelet-rounds.txt": {
		"shop/db-0 KubeletEviction certain",
		"shop/web-1 MemoryPressure certain signal=allocatableMemory.available rank=1",
	},
	"kubelet-json.txt": {"shop/web-1 PIDPressure certain signal=pid.available rank=1"},

	// A container's ID or a pod's UID shows which of the kernel's reports belong to the pod.
	"describe-oom.txt journal-v2-loop.txt": {checkout + " OOMKilled certain container=app process=java cgroup=container " +
		"used=524288 request=262144 limit=524288 restarts=21 times=2"},
	"journal-v2-loop.txt kernel-node.txt pod.json": {
		"NodeOOM certain process=app cgroup=node used=120 atLeast=true",
		"shop/api-7d9c6b5f48-x2x4q OOMKilled certain container=app process=java cgroup=container " +
			"used=524288 request=262144 limit=524288 restarts=7 times=2",
	},
	"pod.json kernel-node.txt": {
		"NodeOOM certain process=app cgroup=node used=120 atLeast=true",
		"shop/api-7d9c6b5f48-x2x4q OOMKilled likely container=app request=262144 limit=524288 restarts=7",
	},
	"kubelet-log.txt disk-bystander.txt": {"shop/web-1 DiskPressure certain container=app rank=1 " +
		"threshold=31457280 available=24094024 used=2456 atLeast=true request=0"},
}

func TestEveryTerminationInAPastedText(t *testing.T) {
	for names, want := range pastes {
		if got := explained(t, pasteOf(t, names)); !slices.Equal(got, want) {
			t.Errorf("%s:\ngot  %q\nwant %q", names, got, want)
		}
	}
}

// TestKillers caused each of these terminations in a real cluster, and saved what the cluster and its nodes printed.
func TestTextsFromARealCluster(t *testing.T) {
	stated := []string{
		"default/late DeadlineExceeded certain reason=Pod", "DeadlineExceeded certain reason=Job",
		"default/leaker MemoryPressure certain", "default/misplaced Refused certain reason=NodeAffinity",
		"default/probed ProbeFailed certain container=app reason=liveness", "default/reader NodeRebooted certain",
		"default/too-small OOMKilled certain",
	}
	for names, wanted := range map[string][]string{
		"lab/describe.txt": stated,
		"lab/objects.yaml": stated,
		"lab/kubelet.log":  {"default/leaker MemoryPressure certain rank=1"},
		"lab/dmesg.txt":    {"OOMKilled certain process=hog cgroup=container", "NodeOOM certain process=hog cgroup=pods"},
		"lab/own-limit.describe.txt lab/pods-cgroup.describe.txt lab/dmesg.txt": {
			"default/own-limit OOMKilled certain container=app", "default/pods-cgroup NodeOOM certain container=app",
		},
	} {
		got := explained(t, pasteOf(t, names))
		for _, want := range wanted {
			if !slices.ContainsFunc(got, func(line string) bool { return strings.Contains(line, want) }) {
				t.Errorf("%s: no %q in %q", names, want, got)
			}
		}
	}
}

// cutAt wraps as a terminal does, and foldAt as a mail program does.
func cutAt(width int, line string) (lines []string) {
	for len(line) > width {
		lines = append(lines, line[:width])
		line = line[width:]
	}
	return append(lines, line)
}

func foldAt(width int, line string) (lines []string) {
	for len(line) > width {
		space := strings.LastIndexByte(line[:width], ' ')
		if space <= 0 || strings.TrimSpace(line[:space]) == "" {
			space = strings.IndexByte(line[width:]+" ", ' ') + width
		}
		lines = append(lines, line[:space])
		line = strings.TrimLeft(line[space:], " ")
		if line == "" {
			return lines
		}
	}
	return append(lines, line)
}

func TestWrappingAndQuotingDoNotChangeTheAnswer(t *testing.T) {
	var all []string
	for names := range pastes {
		all = append(all, names)
	}
	slices.Sort(all)
	seeded.Check(t, func(r *rapid.T) {
		names := rapid.SampledFrom(all).Draw(r, "paste")
		width := rapid.IntRange(72, 200).Draw(r, "width")
		wrap := rapid.SampledFrom([]string{"none", "cut", "fold"}).Draw(r, "wrap")
		prefix := rapid.SampledFrom([]string{"", "> ", "> > ", "    "}).Draw(r, "prefix")
		var lines []string
		for line := range strings.SplitSeq(pasteOf(t, names), "\n") {
			switch wrap {
			case "cut":
				lines = append(lines, cutAt(width, line)...)
			case "fold":
				lines = append(lines, foldAt(width, line)...)
			default:
				lines = append(lines, line)
			}
		}
		text := prefix + strings.Join(lines, rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(r, "break")+prefix)
		text = fmt.Sprintf(rapid.SampledFrom([]string{"%s", "```text\n%s\n```", "\ufeff%s", "Any idea?\n\n%s\n\nThanks"}).Draw(r, "frame"), text)
		if got := explained(t, text); !slices.Equal(got, pastes[names]) {
			r.Fatalf("%s, %s at %d, after %q:\ngot  %q\nwant %q", names, wrap, width, prefix, got, pastes[names])
		}
	})
}

func FuzzPaste(f *testing.F) {
	paths, err := filepath.Glob("testdata/pastes/*.*")
	if err != nil {
		f.Fatal(err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		stdout, stderr, status := run(t, "why", "--message="+text, "-o", "json")
		if status != 0 {
			if !strings.Contains(stderr, "in that text") {
				t.Errorf("exit status %d: %s", status, stderr)
			}
			return
		}
		var list report.DeathList
		if err := json.Unmarshal([]byte(stdout), &list); err != nil {
			t.Fatal(err)
		}
		for _, d := range list.Items {
			if d.Cause == "" || d.Confidence == "" || d.Evidence == "" || d.EvidenceID == "" || d.Remedy == "" || d.RemedyID == "" {
				t.Errorf("got %+v", d)
			}
		}
		if shown, _, _ := run(t, "why", "--message="+text); strings.ContainsAny(shown, "\x1b\r\a") {
			t.Errorf("a control character reaches the terminal: %q", shown)
		}
	})
}
