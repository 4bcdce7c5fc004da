package message

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/test/seeded"
)

func TestEachCommandNamesItsCluster(t *testing.T) {
	typed := snapshot.Access{Flags: []string{"--context", "my stage"}}
	defaults := snapshot.Access{Defaults: []string{"--context", "prod"}, Kubeconfigs: "/a b:/c"}
	file := snapshot.Access{Replay: true, Flags: []string{"--from", "x.gz"}}
	for _, c := range []struct {
		target                 Target
		headroom, read, change string
	}{
		{Target{cluster: "my stage", access: typed}, "kubectl headroom x --context 'my stage'", "kubectl x --context 'my stage'", "kubectl x --context 'my stage'"},
		{Target{cluster: "prod", access: defaults}, "kubectl headroom x", "kubectl x", "KUBECONFIG='/a b:/c' kubectl x --context prod"},
		{Target{cluster: "prod", access: file}, "kubectl headroom x --from x.gz", "kubectl x --context prod", "kubectl x --context prod"},
		{Target{cluster: "", access: file}, "kubectl headroom x --from x.gz", "kubectl x --context CONTEXT", "kubectl x --context CONTEXT"},
	} {
		if got := []string{c.target.HeadroomCommand("x"), c.target.ReadCommand("x"), c.target.ChangeCommand("x")}; !slices.Equal(got, []string{c.headroom, c.read, c.change}) {
			t.Errorf("%+v gave %q", c.target, got)
		}
	}
}

func TestQuotedWordsSurviveAShell(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	seeded.Check(t, func(t *rapid.T) {
		letters := rapid.RuneFrom([]rune("ab-=~ \t\n'\"\\$`;&|<>(){}[]*?!#é"))
		words := rapid.SliceOfN(rapid.StringOf(letters), 1, 4).Draw(t, "words")
		out, err := exec.Command("sh", "-c", `kubectl() { printf '%s\0' "$@"; }; `+Target{}.ChangeCommand(words...)).Output()
		if err != nil || string(out) != strings.Join(words, "\x00")+"\x00" {
			t.Fatalf("%q came back as %q (%v)", words, out, err)
		}
	})
}
