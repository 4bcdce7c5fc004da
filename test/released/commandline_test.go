package released

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// program stands for the bare command in testdata.
const program = "headroom"

func argsOf(line string) []string { return strings.Fields(line)[1:] }

func helpOf(t *testing.T, command string) string {
	return run(t, append(argsOf(command), "--help")...).stdout
}

// section returns the text under a heading of the help.
func section(help, heading string) string {
	_, text, _ := strings.Cut(help, "\n"+heading+":\n")
	text, _, _ = strings.Cut(text, "\n\n")
	return text
}

// commands returns the bare command, those that it lists, and the hidden one.
func commands(t *testing.T) []string {
	all := []string{program, program + " options"}
	for line := range strings.Lines(section(helpOf(t, program), "Commands")) {
		all = append(all, program+" "+strings.Fields(line)[0])
	}
	return all
}

func TestCommandsAndAliases(t *testing.T) {
	t.Parallel()
	var today []string
	for _, command := range commands(t) {
		help := helpOf(t, command)
		if strings.Contains(section(help, "Usage"), command) {
			today = append(today, command)
		}
		for _, alias := range strings.Fields(strings.ReplaceAll(section(help, "Aliases"), ",", " ")) {
			alias = program + " " + alias
			if alias != command && helpOf(t, alias) == help {
				today = append(today, alias+" is "+command)
			}
		}
	}
	// pod has a help of its own, so its answers show that it is still a spelling of pods.
	for _, arguments := range []string{" -A -o json", " deploy/api -n shop -o json", " report -o json"} {
		if pod, pods := run(t, strings.Fields("pod --demo"+arguments)...), run(t, strings.Fields("pods --demo"+arguments)...); pod.stdout != pods.stdout || pod.status != 0 {
			t.Fatalf("pod%s differs from pods:\n%s", arguments, pod.stdout)
		}
	}
	keep(t, "commands.txt", append(today, program+" pod is "+program+" pods"))
}

// listedFlag is a flag as the help shows it. A switch has no valueType.
type listedFlag struct{ short, long, valueType string }

// flagsOf returns the flags in a command's help, and those that `options` lists for every command.
func flagsOf(t *testing.T, command string) []listedFlag {
	text := helpOf(t, command) + run(t, "options").stdout
	var flags []listedFlag
	listing := regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)(?: (\S+))?  `)
	for _, match := range listing.FindAllStringSubmatch(text, -1) {
		flags = append(flags, listedFlag{short: match[1], long: match[2], valueType: match[3]})
	}
	return flags
}

// wordsOf returns the words that completion offers for a flag that takes one of a few.
func wordsOf(t *testing.T, command string, flag listedFlag) []string {
	if !strings.HasPrefix(flag.valueType, "word") && flag.valueType != "key" && flag.valueType != "format" {
		return nil
	}
	typed := []string{"--demo", "--kubeconfig", os.DevNull, flag.long + "="}
	args := slices.Concat([]string{"__complete"}, argsOf(command), typed)
	offered, _, _ := strings.Cut(run(t, args...).stdout, "\n:")
	var words []string
	for line := range strings.Lines(offered) {
		words = append(words, strings.Fields(line)[0])
	}
	return words
}

// Each line gives one flag to one command, in one spelling. The wording of the help is not frozen.
func TestCommandLinesStillParse(t *testing.T) {
	t.Parallel()
	lines := promised(t, "command-lines.txt")
	if *freeze {
		lines = append(lines, candidateLines(t)...)
	}
	flagsByCommand := map[string][]string{}
	for _, line := range lines {
		end := strings.LastIndex(line, " ")
		flagsByCommand[line[:end]] = append(flagsByCommand[line[:end]], line[end+1:])
	}
	var today []string
	for command, flags := range flagsByCommand {
		// After --help the flags are parsed, and nothing is run or read.
		parse := func(flags ...string) bool {
			return run(t, slices.Concat(argsOf(command), []string{"--help"}, flags)...).status == 0
		}
		// One run settles those with a value. A switch is tried alone, where it has no next word to take for one.
		allParse := parse(flags...)
		for _, flag := range flags {
			if allParse && strings.Contains(flag, "=") || parse(flag) {
				today = append(today, command+" "+flag)
			}
		}
	}
	keep(t, "command-lines.txt", today)
}

// candidateLines gives each command every flag that is listed for it. A flag that no help lists is not frozen.
func candidateLines(t *testing.T) []string {
	var lines []string
	for _, command := range commands(t) {
		for _, flag := range flagsOf(t, command) {
			lines = append(lines, spellings(command, flag, wordsOf(t, command, flag))...)
		}
	}
	return lines
}

func spellings(command string, flag listedFlag, words []string) []string {
	values := slices.Concat(words, examplesOf(flag))
	values = slices.DeleteFunc(values, func(value string) bool { return strings.HasSuffix(value, "=") })
	if flag.valueType == "words" && len(values) > 1 {
		values = append(values, values[0]+","+values[1])
	}
	var suffixes []string
	for _, value := range values {
		suffixes = append(suffixes, "="+value)
	}
	if flag.valueType == "" || strings.Contains(flag.valueType, "[=") {
		suffixes = append(suffixes, "")
	}
	var lines []string
	for _, suffix := range suffixes {
		lines = append(lines, fmt.Sprint(command, " ", flag.long, suffix))
	}
	if flag.short != "" && len(suffixes) > 0 {
		lines = append(lines, fmt.Sprint(command, " ", flag.short, suffixes[0]))
	}
	return lines
}

// examplesOf returns values that a user could give to a flag.
func examplesOf(flag listedFlag) []string {
	if flag.long == "--request-timeout" {
		return []string{"30s"}
	}
	valueType, _, _ := strings.Cut(flag.valueType, "[")
	switch valueType {
	case "", "word", "words":
		return nil
	case "N", "int", "level":
		return []string{"3"}
	case "float":
		return []string{"0.5", "1"}
	case "time":
		return []string{"03:12", "2026-12-24T03:12:00Z", "2h"}
	case "duration":
		return []string{"1m30s", "7d"}
	case "size":
		return []string{"2Gi", "1.5Gi", "8148456Ki", "500M", "2147483648"}
	case "size|%":
		return []string{"2Gi", "500M", "1000", "10%", "2.5%"}
	case "thresholds":
		return []string{"750Mi", "memory.available<5%,nodefs.available<1Gi"}
	case "selector":
		return []string{"a=b,c!=d,!e"}
	case "version":
		return []string{"1.28", "v1.28.3"}
	case "list":
		return []string{"memory=2Gi,cpu=500m"}
	case "key":
		return []string{".metadata.name", "{.metadata.name}"}
	case "format":
		return []string{"jsonpath={.kind}", "go-template={{.kind}}", "custom-columns=KIND:.kind"}
	}
	return []string{"text"}
}

func TestExitCodes(t *testing.T) {
	t.Parallel()
	lines := []string{
		"nodes", "nodes no-such-node", "nodes --no-such-flag", "no-such-command", "nodes -o no-such-format",
		"nodes --state unknown", "nodes --fail-below 1Mi", "nodes --fail-below 1Gi", "nodes app-1 --fail-below 1Gi",
		"nodes --fail-below 1Mi -l no=match", "nodes --strict", "nodes --strict --source metrics-server",
		"nodes node/app-1", "nodes -w",
		"nodes -o wide", "nodes -o yaml", "nodes -o name", "nodes -o jsonpath={.kind}", "nodes -o go-template={{.kind}}",
		"nodes -o custom-columns=KIND:.kind", "check -l pool=general", "check -o prometheus",
		"check", "check --ignore no-memory-threshold", "check --ignore no-memory-threshold --fail-on warning",
		"pod report", "pod pod/report", "pod default/report", "pod no-such-pod", "pods -n empty", "pods node/app-1",
		"pods deploy/api -n shop", "pods sts/postgres -n data", "pods ds/agent -n kube-system", "pods job/reindex -n data",
		"pods rs/api-69d6ddd67d -n shop", "why -A", "why data/export",
		"fit", "fit --requests memory=1Mi", "fit --requests memory=1Ti",
		"outage", "outage app-1", "outage app-1 --drain", "outage --each", "size", "size --memory 8Gi",
		"fit --requests memory=1Mi --fail-on pending", "fit --requests memory=1Ti --fail-on pending", "outage app-1 --fail-on pending",
		"plan", "plan -A", "plan node/app-1", "plan deploy/api -n shop", "plan -n shop -o patch", "plan no-such-pod",
		"snapshot", "snapshot -", "version", "--version", "options", "help nodes",
	}
	var today []string
	for _, line := range lines {
		onDemo := serve(t, demo)
		if strings.Contains(line, "app-1") || strings.Contains(line, "rs/") {
			onDemo = serve(t, releasedDemo)
		}
		today = append(today, fmt.Sprintf("%s --demo exits with %d", line, onDemo(line).status))
	}
	interrupted := serve(t, "memory/before", quietWatch())("nodes -w")
	refused := serve(t, "memory/before", fail(".", "401"))("nodes")
	partial := serve(t, "memory/before", fail("/proxy/", "403"))("nodes")
	keep(t, "exit-codes.txt", append(today,
		fmt.Sprint("nodes -w, interrupted, exits with ", interrupted.status),
		fmt.Sprint("nodes, refused by the cluster, exits with ", refused.status),
		fmt.Sprint("nodes, answered in part, exits with ", partial.status),
	))
}
