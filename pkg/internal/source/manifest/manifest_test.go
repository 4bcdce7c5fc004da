package manifest

import (
	"strings"
	"testing"
)

const podYAML = "apiVersion: v1\nkind: Pod\nmetadata: {generateName: a}\nspec:\n  containers:\n  - name: c\n    resources: {requests: {memory: 512Mi}}\n"

const podJSON = `{"kind": "Pod", "spec": {"containers": [{"name": "c", "resources": {"requests": {"memory": "512Mi"}}}]}}`

func TestEncodingsAndLineEndings(t *testing.T) {
	for name, text := range map[string]string{
		"helm":           "---\n# Source: empty.yaml\n---\n# Source: pod.yaml\n" + podYAML + "---\nkind: Service\napiVersion: v1\nmetadata: {name: s}\n--- # end\n" + podYAML + "...\n",
		"Windows":        strings.ReplaceAll("\ufeff"+podYAML+"---\n\ufeff"+podYAML, "\n", "\r\n"),
		"JSON stream":    "\t" + podJSON + "\n" + podJSON,
		"List":           `{"kind": "List", "items": [` + podJSON + "," + podJSON + "]}",
		"a foreign kind": podYAML + "---\napiVersion: example.com/v1\nkind: Job\n---\n" + podYAML,
	} {
		var in Reader
		if err := in.Add("f", strings.NewReader(text)); err != nil || len(in.Workloads) != 2 || in.Unknown != nil ||
			in.Workloads[1].Spec.Template.Containers[0].Requests.Memory().Value() != 512<<20 {
			t.Errorf("%s: got %+v, %v", name, in, err)
		}
	}
}

func TestAMisspeltKindIsNotIgnored(t *testing.T) {
	if err := new(Reader).Add("f", strings.NewReader(podYAML+"---\nkind: deployment\n")); err == nil || !strings.Contains(err.Error(), "write Deployment") {
		t.Errorf("got %v", err)
	}
}

func FuzzAdd(f *testing.F) {
	f.Add(podYAML)
	f.Add(podJSON)
	f.Fuzz(func(t *testing.T, text string) {
		if err := new(Reader).Add("the-file", strings.NewReader(text)); err != nil && !strings.Contains(err.Error(), "the-file") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
