// Package scenario describes a cluster and one thing done to it: read from test/scenarios, or drawn from a seed.
package scenario

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// Scenario is one file of test/scenarios, whose README explains each field.
// Everything is in the default namespace, and no two workloads share a name.
type Scenario struct {
	Name        string   `json:"-"`
	Command     string   `json:"command"`
	NotModelled []string `json:"notModelled,omitempty"`

	Nodes           []Node                       `json:"nodes"`
	NamespaceLabels map[string]string            `json:"namespaceLabels,omitempty"`
	LabelsComeLate  bool                         `json:"labelsComeLate,omitempty"`
	Existing        []*unstructured.Unstructured `json:"existing,omitempty"`
	Placement       map[string][]string          `json:"placement,omitempty"`
	Unready         map[string]string            `json:"unready,omitempty"`
	Resized         *Resize                      `json:"resized,omitempty"`
	Terminating     string                       `json:"terminating,omitempty"`

	Input   []*unstructured.Unstructured `json:"input,omitempty"`
	Trigger string                       `json:"trigger,omitempty"`

	Expect *Ending `json:"expect,omitempty"`
}

// Node is a Node object. Memory is all allocatable.
type Node struct {
	Name   string            `json:"name"`
	Memory string            `json:"memory"`
	GPUs   int64             `json:"gpus,omitempty"`
	Zone   string            `json:"zone,omitempty"`
	Labels map[string]string `json:"labels,omitempty"`
	// Taint is the key of a NoSchedule taint.
	Taint     string `json:"taint,omitempty"`
	Cordoned  bool   `json:"cordoned,omitempty"`
	JoinsLate bool   `json:"joinsLate,omitempty"`
}

// Resize changes the memory request of a workload's only pod, in place.
type Resize struct {
	Workload string `json:"workload"`
	Memory   string `json:"memory"`
	// InProgress is a resize that the kubelet has yet to carry out.
	InProgress bool `json:"inProgress,omitempty"`
}

// Ending is how a play ends. It checks the staging, and says nothing of the plugin.
type Ending struct {
	// Pods counts by "WORKLOAD IMAGE STATE".
	Pods         map[string]int `json:"pods"`
	Victims      map[string]int `json:"victims,omitempty"`
	DrainBlocked bool           `json:"drainBlocked,omitempty"`
	DrainFlags   []string       `json:"drainFlags,omitempty"`
	StuckAt      string         `json:"stuckAt,omitempty"`
	// LeastReady is over all pods together.
	LeastReady *int `json:"leastReady,omitempty"`
}

// ReadAll returns the scenarios of a folder, in order of name.
func ReadAll(folder string) ([]*Scenario, error) {
	paths, err := filepath.Glob(filepath.Join(folder, "*.yaml"))
	if err != nil {
		return nil, err
	}
	var scenarios []*Scenario
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		s := &Scenario{Name: strings.TrimSuffix(filepath.Base(path), ".yaml")}
		if err := yaml.UnmarshalStrict(content, s); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		scenarios = append(scenarios, s)
	}
	return scenarios, nil
}

// Manifest returns the input as a YAML stream.
func (s *Scenario) Manifest() (string, error) {
	var documents []string
	for _, object := range s.Input {
		document, err := yaml.Marshal(object)
		if err != nil {
			return "", err
		}
		documents = append(documents, string(document))
	}
	return strings.Join(documents, "---\n"), nil
}

// Allows says whether a play ended as expected. The flags and the fewest ready count only if they are given.
func (e *Ending) Allows(got Ending) bool {
	return maps.Equal(e.Pods, got.Pods) &&
		maps.Equal(e.Victims, got.Victims) &&
		e.DrainBlocked == got.DrainBlocked &&
		e.StuckAt == got.StuckAt &&
		(e.DrainFlags == nil || slices.Equal(e.DrainFlags, got.DrainFlags)) &&
		(e.LeastReady == nil || *e.LeastReady == *got.LeastReady)
}
