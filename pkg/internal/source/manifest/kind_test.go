package manifest

import (
	"strings"
	"testing"
)

func TestWhatKubectlRefusesIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"{apiVersion: apps/v1, kind: Deploymnet, metadata: {name: a}}":          "write Deployment",
		"{apiVersion: v1, kind: Deployment, metadata: {name: a}}":               "write apiVersion: apps/v1",
		"{apiVersion: app/v1, kind: StatefulSet, metadata: {name: a}}":          "write apiVersion: apps/v1",
		"{apiVersion: v1, kind: ResourceQouta, metadata: {name: a}}":            "write ResourceQuota",
		"{apiVersion: networking.k8s.io/v1, kind: Ingres, metadata: {name: a}}": "write Ingress",
		"{apiVersion: apps/v1, kind: Rollout, metadata: {name: a}}":             "no such kind",
		"{apiVersion: v1, kind: Service}":                                       "lacks a name",
	} {
		if err := new(Reader).Add("f", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

// A Deployment that is truncated before its image would otherwise be read as a workload without requests.
func TestATruncatedDocumentIsRefused(t *testing.T) {
	const whole = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - name: app
        image: a`
	if err := new(Reader).Add("f", strings.NewReader(whole)); err != nil {
		t.Fatal(err)
	}
	for end := 1; end < len(whole); end++ {
		if err := new(Reader).Add("f", strings.NewReader(podYAML+"---\n"+whole[:end])); err == nil {
			t.Errorf("this was taken:\n%s", whole[:end])
		}
	}
}
