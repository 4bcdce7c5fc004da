//go:build cluster

package played

import (
	"encoding/json"
	"path/filepath"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-headroom/kubectl-headroom/test/playback"
	"github.com/kubectl-headroom/kubectl-headroom/test/scenario"
)

// Play is one run of a scenario.
type Play struct {
	Recording *playback.Recording
	Ending    scenario.Ending
	// Answer is what the plugin printed, against the live cluster, just before the act.
	Answer []byte
}

// Play stages a scenario, asks the plugin, acts, and clears the cluster again.
func (c *Cluster) Play(t *testing.T, s *scenario.Scenario, pace Pace) *Play {
	t.Helper()
	defer c.clear(t, s)
	c.stage(t, s)
	recording := c.record(t, s)
	folder := t.TempDir()
	args, err := recording.Args(folder)
	must(t, err)
	out := c.Lab.TryHeadroom(t, append(args, "--kubelet-timeout", "1s", "-o", "json")...)
	if out.Stdout == "" {
		t.Logf("the plugin gave no answer: %s", out.Stderr)
	}

	c.locked(func() {
		c.story = c.newStory(pace)
		c.held = ""
	})
	result := &recording.Result
	result.InTurns = pace == InTurns
	switch scenario.ActOf(s.Args()) {
	case scenario.Apply:
		if pace == InTurns {
			c.applyInTurns(t, s)
			break
		}
		c.apply(t, s, filepath.Join(folder, playback.InputName))
	case scenario.AskAboutPod:
		c.locked(func() { result.SchedulerMessage = condition(c.pods[s.Subjects()[0]], corev1.PodScheduled).Message })
	case scenario.Drain:
		result.DrainFlags = c.drainFlags(t, s.Subjects()[0])
		if pace == InTurns {
			result.DrainBlocked = !c.drainInTurns(t, s.Subjects()[0])
			break
		}
		result.DrainBlocked = !c.drain(t, s.Subjects()[0])
	case scenario.SerialDrain:
		result.Steps = c.upgrade(t, s)
	case scenario.PowerCut:
		c.loseNode(t, s.Subjects()[0])
	case scenario.DeleteNode:
		c.deleteNode(t, s.Subjects()[0])
	}

	play := &Play{Recording: recording, Answer: []byte(out.Stdout)}
	c.locked(func() {
		result.Workloads = c.workloads(s)
		result.Timeline = c.story.timeline
		play.Ending = c.ending(result)
	})
	return play
}

// record saves what the API serves of everything that the plugin may read.
func (c *Cluster) record(t *testing.T, s *scenario.Scenario) *playback.Recording {
	t.Helper()
	input, err := s.Manifest()
	must(t, err)
	r := &playback.Recording{Name: s.Name, Command: s.Args(), Input: input, NotModelled: s.NotModelled}
	if act := scenario.ActOf(r.Command); act == scenario.PowerCut || act == scenario.DeleteNode {
		r.Command = append(r.Command, "--node-monitor-grace-period", gracePeriod.String())
	}
	resources := map[string][]string{
		"/api/v1/": {
			"nodes", "pods", "namespaces", "persistentvolumes", "persistentvolumeclaims",
			"serviceaccounts", "limitranges", "resourcequotas", "replicationcontrollers",
		},
		"/apis/apps/v1/":              {"deployments", "replicasets", "statefulsets", "daemonsets", "controllerrevisions"},
		"/apis/batch/v1/":             {"jobs", "cronjobs"},
		"/apis/autoscaling/v2/":       {"horizontalpodautoscalers"},
		"/apis/policy/v1/":            {"poddisruptionbudgets"},
		"/apis/scheduling.k8s.io/v1/": {"priorityclasses"},
		"/apis/node.k8s.io/v1/":       {"runtimeclasses"},
		"/apis/storage.k8s.io/v1/":    {"storageclasses", "csinodes"},
	}
	var version json.RawMessage
	must(t, c.api.Get("/version", &version))
	r.Served = map[string]json.RawMessage{"version.json": version}
	for group, names := range resources {
		for _, name := range names {
			r.Served[name+".json"] = c.list(t, group+name)
		}
	}
	// The server runs on this machine, so this is its time.
	r.Time = time.Now().UTC().Truncate(time.Second)
	r.Owners = map[string]string{}
	c.locked(func() {
		for name, pod := range c.pods {
			r.Owners[name] = nameOf(pod)
		}
	})
	return r
}

func (c *Cluster) list(t *testing.T, path string) json.RawMessage {
	t.Helper()
	var list unstructured.UnstructuredList
	must(t, c.api.Get(path, &list))
	for i := range list.Items {
		list.Items[i].SetManagedFields(nil)
	}
	content, err := list.MarshalJSON()
	must(t, err)
	return content
}
