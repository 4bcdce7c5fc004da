package test

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/shlex"
	"github.com/rogpeppe/go-internal/diff"
)

func pages(t *testing.T) []string {
	t.Helper()
	all, err := filepath.Glob("../docs/*.md")
	if err != nil || len(all) == 0 {
		t.Fatal("no docs found:", err)
	}
	return append(all, "../README.md")
}

// Every console block is a command, perhaps piped to head, and its standard output. -update rewrites them.
func TestDocsShowWhatTheBinaryPrints(t *testing.T) {
	block := regexp.MustCompile("(?ms)^(```console\n\\$ kubectl headroom ([^|\n]*)(?:\\| head -(\\d+))?\n).*?^```$")
	for _, page := range pages(t) {
		written := readFile(t, page)
		if found := len(block.FindAllString(written, -1)); found != strings.Count(written, "```console") {
			t.Errorf("%s has a console block that does not start with a command of ours", page)
		}
		printed := block.ReplaceAllStringFunc(written, func(text string) string {
			match := block.FindStringSubmatch(text)
			args, err := shlex.Split(match[2])
			stdout, stderr, status := run(t, append(args, "--kubeconfig", os.DevNull)...)
			if err != nil || status == 1 {
				t.Errorf("%s: %s: %v %s", page, match[2], err, stderr)
			}
			if lines, err := strconv.Atoi(match[3]); err == nil && lines < strings.Count(stdout, "\n") {
				stdout = strings.Join(strings.SplitAfter(stdout, "\n")[:lines], "")
			}
			return match[1] + stdout + "```"
		})
		if *update {
			if err := os.WriteFile(page, []byte(printed), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if printed != written {
			t.Errorf("run 'go test ./test -update':\n%s", diff.Diff(page, []byte(written), "printed", []byte(printed)))
		}
	}
}

func TestDocsLinkToFilesThatExist(t *testing.T) {
	for _, page := range pages(t) {
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)[)#]`).FindAllStringSubmatch(readFile(t, page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

func TestDocsNameEveryJSONField(t *testing.T) {
	manual := readFile(t, "../docs/json.md")
	sources, _ := filepath.Glob("../pkg/report/*.go")
	for _, source := range sources {
		for _, tag := range regexp.MustCompile(`json:"(\w+)`).FindAllStringSubmatch(readFile(t, source), -1) {
			if !regexp.MustCompile("[`.]" + tag[1] + "[`.[]").MatchString(manual) {
				t.Errorf("docs/json.md lacks %s, from %s", tag[1], source)
			}
		}
	}
}
