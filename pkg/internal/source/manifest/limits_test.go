package manifest

import (
	"fmt"
	"strings"
	"testing"
)

func podWith(spec string) string {
	return `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": {` + spec + `}}`
}

func TestEveryQuantityIsChecked(t *testing.T) {
	const plain = `"containers": [{"name": "c"}], `
	for field, spec := range map[string]string{
		"cpu":            `"containers": [{"resources": {"requests": {"cpu": %s}}}]`,
		"nvidia.com/gpu": `"containers": [{"resources": {"limits": {"nvidia.com/gpu": %s}}}]`,
		"hugepages-2Mi":  plain + `"initContainers": [{"resources": {"limits": {"hugepages-2Mi": %s}}}]`,
		"memory":         plain + `"resources": {"requests": {"\u006demory": %s}}`,
		"a.io/b":         plain + `"priority": "of the wrong type", "overhead": {"a.io/b": %s}`,
		"sizeLimit":      plain + `"volumes": [{"emptyDir": {"sizeLimit": %s}}]`,
		"divisor":        `"containers": [{"env": [{"valueFrom": {"resourceFieldRef": {"divisor": %s}}}]}]`,
		"storage": plain +
			`"volumes": [{"ephemeral": {"volumeClaimTemplate": {"spec": {"resources": {"requests": {"storage": %s}}}}}}]`,
	} {
		for amount, want := range map[string]string{
			`-4`:                          "is negative",
			`" -0.5Gi"`:                   "is negative",
			`"1e-999999999"`:              "at most 2 digits",
			`1e999999999`:                 "at most 2 digits",
			strings.Repeat("9", 1000_000): "at most 64 characters",
		} {
			err := new(Reader).Add("f", strings.NewReader(podWith(fmt.Sprintf(spec, amount))))
			if err == nil || !strings.Contains(err.Error(), field+": ") || !strings.Contains(err.Error(), want) {
				t.Errorf("%s of %.20s: got %v, want %q", field, amount, err, want)
			}
		}
	}
}

func TestValidQuantitiesAndSimilarFieldsAreAccepted(t *testing.T) {
	for _, spec := range []string{
		`"nodeSelector": {"memory": "-4", "cpu": "1e-999999999"}, "containers": [{"name": "c"}]`,
		`"containers": [{"resources": {"requests": {"cpu": null, "memory": "1181116006400m"}, "limits": {"cpu": 0.5}}}]`,
		`"containers": [{"env": [{"valueFrom": {"resourceFieldRef": {"divisor": "1m"}}}]}]`,
	} {
		if err := new(Reader).Add("f", strings.NewReader(podWith(spec))); err != nil {
			t.Errorf("%s: %v", spec, err)
		}
	}
}

// aliased is a document that repeats a text of some size through aliases.
func aliased(size, times int) string {
	return "kind: ConfigMap\nmetadata: {name: m}\na: &a " + strings.Repeat("x", size) + "\nb: [" + strings.Repeat("*a,", times) + "]\n"
}

func TestAliasesAreBounded(t *testing.T) {
	nested := "kind: A\nk0: &k0 []\n"
	for i := range 80 {
		nested += fmt.Sprintf("k%d: &k%[1]d [*k%d, *k%[2]d]\n", i+1, i)
	}
	for name, text := range map[string]string{
		"one long text":  aliased(200_000, 5000),
		"many documents": strings.Repeat(aliased(10_000, 100)+"---\n", 20),
		"nested":         nested,
		"its own anchor": "kind: A\na: &a [*a]\n",
	} {
		if err := new(Reader).Add("f", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), "maximum of 16Mi") {
			t.Errorf("%s: got %v", name, err)
		}
	}

	var in Reader
	shared := "kind: Pod\nspec:\n  containers:\n  - &c {name: a, resources: {requests: {cpu: 2}}}\n  - {<<: *c, name: b}\n"
	err := in.Add("f", strings.NewReader(shared))
	if err != nil || in.Workloads[0].Spec.Template.Containers[1].Requests.Cpu().Value() != 2 {
		t.Errorf("an ordinary alias gave %+v, %v", in.Workloads, err)
	}
}

func TestWorkloadsAreBounded(t *testing.T) {
	text := strings.Repeat(`{"kind": "Pod", "spec": {"containers": [{}]}}`, maxWorkloads+1)
	if err := new(Reader).Add("f", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), "20000 workloads") {
		t.Errorf("got %v", err)
	}
}
