package message

import (
	"regexp"
	"slices"
	"testing"
)

func TestEveryTemplateIsWholeSentencesWithItsArguments(t *testing.T) {
	keyForm := regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*(/[a-z0-9-]+)?$`)
	whole := regexp.MustCompile(`^([A-Z{~]|metrics-server|kubectl|kube-state-metrics|--[a-z]).*[.}]$`)
	placeholder := regexp.MustCompile(`\{([^}]*)\}`)
	keys := map[string]bool{}
	for _, e := range catalogue {
		if keys[e.key] || !keyForm.MatchString(e.key) {
			t.Errorf("the key %q is used twice, or is not in lower case with dashes", e.key)
		}
		keys[e.key] = true
		if !whole.MatchString(e.template) {
			t.Errorf("%s is not a whole sentence: %q", e.key, e.template)
		}
		var used []string
		for _, match := range placeholder.FindAllStringSubmatch(e.template, -1) {
			used = append(used, match[1])
		}
		slices.Sort(used)
		if !slices.Equal(slices.Compact(used), slices.Sorted(slices.Values(e.params))) {
			t.Errorf("%s uses %q, and declares %q", e.key, used, e.params)
		}
	}
}

func TestAnArgumentIsNeverReadAsATemplate(t *testing.T) {
	e := entry{key: "example/long", template: "Pod {pod} is on {node}.", params: []string{"pod", "node"}}
	if got := e.fill("{node}", "a"); got.Text != "Pod {node} is on a." || got.ID != "example" {
		t.Errorf("got %+v", got)
	}
}
