package cmd

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

var incidents = []string{"steady", "leak-tight", "being-evicted", "victim-evicted", "resize-deferred", "soft-only", "both-crossed", "oom-loop", "pods-deleted"}

func TestEachLineOfNodesAddsUp(t *testing.T) {
	line := regexp.MustCompile(`(?:node|pods-cgroup)(?:-soft)? +(\d+)Mi +(\d+)Mi +(-?\d+)Mi`)
	atEachWidth(t, func(t *testing.T, b *bubble, width int) {
		for _, moment := range incidents {
			screen, _ := b.onTerminal(width, "nodes", "--all", afternoon(moment))
			lines := line.FindAllStringSubmatch(screen, -1)
			for _, numbers := range lines {
				available, _ := strconv.Atoi(numbers[1])
				threshold, _ := strconv.Atoi(numbers[2])
				if strconv.Itoa(available-threshold) != numbers[3] {
					t.Errorf("%s: %q does not add up", moment, numbers[0])
				}
			}
			if nodes := strings.Count(b.run(ExitOK, "nodes", "-o", "name", afternoon(moment)).stdout, "\n"); len(lines) == 0 || strings.Count(screen, "  node  ") != nodes {
				t.Errorf("%s: a node lacks memory.available:\n%s", moment, screen)
			}
		}
	})
}

func TestALongListShowsItsWorstRowsAndCountsTheRest(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		screen, notes := b.onTerminal(80, "pods", "-A", afternoon("shop"))
		if lines := strings.Count(screen+notes, "\n"); lines > 23 {
			t.Errorf("%d lines:\n%s%s", lines, screen, notes)
		}
		all := strings.Count(b.run(ExitOK, "pods", "-A", afternoon("shop"), "--no-headers").stdout, "\n")
		row := `^ *(\d+|never) +\S+/`
		shown := len(regexp.MustCompile("(?m)"+row).FindAllString(screen, -1))
		expectMatches(t, screen, 1, `^… and `+strconv.Itoa(all-shown)+` more pods. Add --all`)
		expectMatches(t, screen, 1, `\A *RANK.*\n\nNode ip-10-0-123-45: tight`)

		screen, _ = b.onTerminal(80, "pods", "-A", afternoon("shop"), "--all")
		expectMatches(t, screen, all, row)
	})
}

func TestOnePodFitsOneScreenAndPrintsNoCommandThatChangesTheCluster(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		for _, from := range []string{
			"--demo", afternoon("shop"), afternoon("victim-evicted"), afternoon("oom-loop"), afternoon("estimated"), afternoon("two-errors"),
			"--from=../../test/recordings/observed/2-leaking.json.gz", "--from=../../test/recordings/observed/3-evicted.json.gz",
			"--from=../../test/recordings/busy-day/6-second-leak-evicted.json.gz",
		} {
			for command, list := range map[string]string{"pod": "pods", "why": "why"} {
				for pod := range strings.FieldsSeq(b.run(ExitOK, list, "-A", from, "-o", "jsonpath={range .items[*]}{.metadata.namespace}/{.metadata.name} {end}").stdout) {
					screen, notes := b.onTerminal(80, command, pod, from)
					if lines := strings.Count(screen+notes, "\n"); lines > 24 {
						t.Errorf("%s %s %s has %d lines:\n%s", command, pod, from, lines, screen)
					}
					expectMatches(t, screen, 0, `kubectl (set|patch|delete) `)
				}
			}
		}
	})
}

func TestNoScreenRepeatsACommandOrHasAPlaceholderForAName(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		for _, moment := range incidents {
			for _, line := range []string{"check", "plan -A", "plan -n shop", "why -A"} {
				screen, _ := b.onTerminal(1000, append(strings.Fields(line), "-o", "wide", afternoon(moment))...)
				seen := map[string]bool{}
				for _, command := range regexp.MustCompile(`kubectl (headroom|set|patch|delete) .*`).FindAllString(screen, -1) {
					if seen[command] || strings.Contains(command, "NAME") {
						t.Errorf("%s on %s prints %s", line, moment, command)
					}
					seen[command] = true
				}
			}
		}
	})
}

func TestCheckListsEachWorkloadOnceWithWhatIsUrgentFirst(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		screen := b.run(ExitGate, "check", afternoon("shop")).stdout
		expectMatches(t, screen, 1, `^Deployment shop/api\n  warning exposed-first-to-go: (?s:.*?)\n  warning far-over-request: `)
		expectMatches(t, screen, 1, `^Deployment shop/api$`)
		expectMatches(t, screen, 1, `\AFound .*\n\nNode ip-10-0-123-45\S+\n  warning low-headroom: `)
	})
}

// The snapshot has a node with no threshold, and the pods of kube-system request what they use.
func TestCheckOfOneNamespaceIsNotFailedByTheSettingsOfNodes(t *testing.T) {
	inCloud(t, func(_ *testing.T, b *bubble) {
		b.run(ExitOK, "check", afternoon("shop"), "-n", "kube-system", "--fail-on", "warning", "--ignore", "exempt-pod-unlimited")
		b.run(ExitGate, "check", afternoon("shop"), "-n", "data", "--fail-on", "warning")
		b.run(ExitGate, "check", afternoon("being-evicted"), "-n", "shop")
	})
}

func TestAUserWithOneNamespaceGetsItsPodsAndTheirFindings(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		b.fail(`^/(api/v1|apis/[^/]+/[^/]+)/(namespaces(\?|/default$|/default\?)|[^n]|nodes)`, "403", "forbidden at the cluster scope", 0)
		for line, want := range map[string]string{"--namespace=default": `aks-like.*\n.*tmpfs-cache +Burstable .*\+101Mi(?s:.*)Next: kubectl headroom pod tmpfs-cache`, "check -n default": `far-over-request: The pod uses(?s:.*)besteffort-high`} {
			screen, notes := b.onTerminal(80, strings.Fields(line)...)
			if !regexp.MustCompile(want).MatchString(screen) || strings.Count(notes, "Note:") != 2 || strings.Count(notes, "'list pods'") != 1 {
				t.Errorf("%s:\n%s%s", line, screen, notes)
			}
		}
	})
}

func TestAnEmptyListOfTerminationsNamesItsNamespaceFirst(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		expectMatches(t, b.run(ExitOK, "why", afternoon("shop")).stdout, 1, `\A.* in namespace default\. Add -A`)
	})
}

func TestWhyFindsThePodsOfACronJob(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		said := b.run(ExitOK, "why", "cronjob/sales-report", "-n", "batch", "--from=../../test/recordings/busy-day/4-after-the-plan.json.gz").stdout
		expectMatches(t, said, 1, `\A\d+ terminations? w\w+ found for cronjob/sales-report in namespace batch(?s:.*)batch/sales-report.*OOMKilled`)
	})
}

func TestPressureDoesNotDelayThePodsOfADaemonSet(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		// Each snapshot has a node with the taint.
		for line, count := range map[string]int{"ds/node-agent -n monitoring " + afternoon("pods-deleted"): 0, "deploy/cart -n shop-3 " + afternoon("leak-outgrown"): 1} {
			said := b.run(ExitOK, strings.Fields("plan -o json "+line)...).stdout
			expectMatches(t, said, count, `"id": "memory-pressure-delays-pods"`)
			expectMatches(t, said, 1, `"change": "request"`)
		}
	})
}

func TestSizeGivesARangeUntilItKnowsTheInstanceType(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		expectMatches(t, unwrapped(b.run(ExitOK, "size", "--provider", "eks", "--memory", "4Gi").stdout), 1, `10% to 38% .* Add --max-pods`)
		expectMatches(t, unwrapped(b.run(ExitOK, "size", "--provider", "eks", "--memory", "4Gi", "--max-pods", "17").stdout), 1, `other 13% is`)
	})
}

func TestHelpFitsEightyColumnsAndListsOnlyFormatsThatWork(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		root := b.run(ExitOK, "--help").stdout
		expectMatches(t, root, 1, `^  pod +Show`)
		for _, command := range regexp.MustCompile(`(?m)^  (\w+)  +[A-Z]`).FindAllStringSubmatch(root, -1) {
			help := b.run(ExitOK, command[1], "--help").stdout
			for line := range strings.Lines(root + help) {
				if ansi.StringWidth(line) > 80 {
					t.Errorf("%s: %s", command[1], line)
				}
			}
			if hasMetrics := command[1] == "nodes" || command[1] == "check"; strings.Contains(unwrapped(help), "csv, prometheus") != hasMetrics {
				t.Errorf("%s lists the wrong formats:\n%s", command[1], help)
			}
		}
	})
}

// docs/dev/performance.md gives these numbers.
func TestOnePodCostsMoreRequestsOnlyWithARecommendation(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		for line, most := range map[string]int{"nodes aks-like": 5, "pod guaranteed -n shop": 6, "pod burstable-over -n shop": 37} {
			b.run(ExitOK, strings.Fields(line)...)
			if count := len(b.requests(".")); count > most || count < most-2 {
				t.Errorf("%s made %d requests", line, count)
			}
		}
	})
}

func TestAnUnreadNodeDoesNotHideATightNode(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		screen, _ := b.onTerminal(80, "pods", "-A", "--from=../../test/recordings/busy-day/2-leaking.json.gz")
		expectMatches(t, screen, 1, `^Node ip-10-0-41-117: tight.*\n +1 +search/catalog`)
	})
}

func TestTheHardThresholdThatIsCrossedHasALine(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		screen, _ := b.onTerminal(80, "nodes", afternoon("both-crossed"))
		expectMatches(t, screen, 1, `pods-cgroup +840Mi +900Mi +-60Mi$`)
	})
}

func TestCheckFitsTheScreenAndNamesTheFindingThatFailsIt(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		for _, moment := range []string{"shop", "two-errors", "estimated", "being-evicted"} {
			if screen, notes := b.onTerminal(80, "check", afternoon(moment)); strings.Count(screen+notes, "\n") > 24 && strings.Count(screen, "Recommended:") > 1 {
				t.Errorf("%s:\n%s%s", moment, screen, notes)
			}
		}
		expectMatches(t, b.run(ExitGate, "check", afternoon("shop")).stderr, 1, `the error no-memory-threshold, on ip-10-0-8-17`)
	})
}
