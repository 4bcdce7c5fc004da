package test

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/google/shlex"
	"github.com/rogpeppe/go-internal/diff"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/cmd"
)

func pages(t *testing.T) []string {
	t.Helper()
	all, err := filepath.Glob("../docs/*.md")
	if err != nil || len(all) == 0 {
		t.Fatal("no docs found:", err)
	}
	return append(all, "../README.md")
}

// runOnTerminal is run with standard output on a terminal of 100 columns.
func runOnTerminal(t *testing.T, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	reader, terminal, err := pty.Open()
	if err != nil {
		t.Skip("there are no pseudo-terminals here:", err)
	}
	defer reader.Close()
	if err := pty.Setsize(terminal, &pty.Winsize{Cols: 100, Rows: 50}); err != nil {
		t.Fatal(err)
	}
	var errOut strings.Builder
	ended := make(chan int, 1)
	go func() {
		defer terminal.Close()
		ended <- cmd.Run(t.Context(), args, genericiooptions.IOStreams{Out: terminal, ErrOut: &errOut}, cmd.Build{})
	}()
	shown, _ := io.ReadAll(reader) // Linux ends it with an error.
	status = <-ended
	return strings.ReplaceAll(string(shown), "\r\n", "\n"), errOut.String(), status
}

// Every console block is a command and its standard output, which "..." on the last line cuts short. -update rewrites them.
func TestDocsShowWhatTheBinaryPrints(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	block := regexp.MustCompile("(?ms)^(```console\n\\$ kubectl headroom ([^\n]*)\n)(.*?)^```$")
	for _, page := range pages(t) {
		written := readFile(t, page)
		if found := len(block.FindAllString(written, -1)); found != strings.Count(written, "```console") {
			t.Errorf("%s has a console block that does not start with a command of ours", page)
		}
		printed := block.ReplaceAllStringFunc(written, func(text string) string {
			match := block.FindStringSubmatch(text)
			args, err := shlex.Split(match[2])
			stdout, stderr, status := runOnTerminal(t, append(args, "--kubeconfig", os.DevNull)...)
			if err != nil || status == 1 {
				t.Errorf("%s: %s: %v %s", page, match[2], err, stderr)
			}
			if lines := strings.Count(match[3], "\n") - 1; strings.HasSuffix(match[3], "\n...\n") && lines < strings.Count(stdout, "\n") {
				stdout = strings.Join(strings.SplitAfter(stdout, "\n")[:lines], "") + "...\n"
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
