package manifest

import (
	"fmt"
	"strings"
	"testing"
)

func TestARolloutThatTheAPIServerRefuses(t *testing.T) {
	const text = `apiVersion: apps/v1
kind: %s
metadata: {name: a}
spec:
  %s
  selector: {matchLabels: {a: a}}
  template:
    metadata: {labels: {a: a}}
    spec:
      %s
      containers: [{name: c, image: a}]
`
	for _, c := range []struct{ kind, spec, pod, want string }{
		{"Deployment", "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0%}}", "", "both 0"},
		{"Deployment", "strategy: {rollingUpdate: {maxUnavailable: 0}}", "", ""},
		{"Deployment", "strategy: {type: Recreate, rollingUpdate: {maxSurge: 1}}", "", "remove one"},
		{"Deployment", "strategy: {type: recreate}", "", "write RollingUpdate or Recreate"},
		{"Deployment", "", "restartPolicy: Never", "restartPolicy"},
		{"DaemonSet", "updateStrategy: {rollingUpdate: {maxSurge: 1}}", "", "needs maxUnavailable: 0"},
		{"DaemonSet", "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}", "", ""},
		{"DaemonSet", "updateStrategy: {type: OnDelete}", "restartPolicy: Always", ""},
		{"StatefulSet", "updateStrategy: {rollingUpdate: {partition: -1}}", "", "negative"},
		{"StatefulSet", "ordinals: {start: -3}", "", "negative"},
	} {
		err := new(Reader).Add("f", strings.NewReader(fmt.Sprintf(text, c.kind, c.spec, c.pod)))
		if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
