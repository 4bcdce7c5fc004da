package render

import (
	"encoding/json"
	"os/exec"
	"reflect"
	"strings"
	"testing"
)

// A real shell parses the command before and after splitting. JSON arguments may differ only in white space.
func TestASplitCommandIsTheSameCommand(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	arguments := func(command string) (all []any) {
		out, err := exec.Command("sh", "-c", `kubectl() { printf '%s\0' "$@"; }; `+command).Output()
		if err != nil {
			t.Fatalf("%s: %v", command, err)
		}
		for _, word := range strings.Split(string(out), "\x00") {
			var value any = word
			_ = json.Unmarshal([]byte(word), &value)
			all = append(all, value)
		}
		return all
	}
	for _, command := range []string{
		`kubectl set resources deployment/checkout-api-payments-gateway-reconciler-eu -n shop -c app --requests memory=208Mi --context prod`,
		`kubectl patch pod/db-0 -p '{"spec":{"containers":[{"name":"a,{\"b[","resources":{"requests":{"memory":"1Gi"}}}]}}' && kubectl get pods`,
		`kubectl logs web --context 'bob'\''s  own lab' --kubeconfig '/my files/with a long, long name/config' --as admin`,
	} {
		for _, width := range []int{40, 55, 70} {
			lines := splitCommand(command, width)
			if len(lines) < 2 || !reflect.DeepEqual(arguments(strings.Join(lines, "\n    ")), arguments(command)) {
				t.Errorf("in %d columns:\n%s", width, strings.Join(lines, "\n"))
			}
		}
	}
}
