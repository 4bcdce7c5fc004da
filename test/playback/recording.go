// Package playback records what a real control plane did, serves the cluster's earlier state, and compares the plugin's prediction with the result.
package playback

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/test/apiserver"
	"github.com/kubectl-headroom/kubectl-headroom/test/scenario"
)

// Extension ends the name of a recording's file.
const Extension = ".json.gz"

// InputName is the file that Args writes the input to.
const InputName = "input.yaml"

// Recording is one run of a scenario.
type Recording struct {
	Name        string   `json:"name"`
	Command     []string `json:"command"`
	Input       string   `json:"input,omitempty"`
	NotModelled []string `json:"notModelled,omitempty"`

	// Served holds the API's answers at Time, just before the scenario's action, by the names of test/apiserver's files.
	Time   time.Time                  `json:"time"`
	Served map[string]json.RawMessage `json:"served"`
	// Owners gives the workload of each pod that was served.
	Owners map[string]string `json:"owners"`

	Result Result `json:"result"`
	// Again holds the results of repeated runs from the same placement of pods. They show whether the result depends on timing.
	Again []Result `json:"again,omitempty"`
}

// Read opens one recording.
func Read(path string) (*Recording, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var r Recording
	if err := json.NewDecoder(unzipped).Decode(&r); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &r, nil
}

// Write saves the recording in a folder, under its name.
func (r *Recording) Write(folder string) error {
	var content bytes.Buffer
	zipped := gzip.NewWriter(&content)
	if err := json.NewEncoder(zipped).Encode(r); err != nil {
		return err
	}
	if err := zipped.Close(); err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, r.Name+Extension), content.Bytes(), 0o644)
}

// Serve starts an API server on loopback. Like the lab, it has no kubelets to reach and no metrics-server.
func (r *Recording) Serve() *apiserver.Server {
	files := map[string][]byte{}
	for name, content := range r.Served {
		files[name] = content
	}
	server := apiserver.StartFiles(files, r.Time)
	server.Fail(apiserver.Fault{Match: regexp.MustCompile(`/proxy/`), Action: "403", Message: "nodes/proxy is forbidden"})
	server.Fail(apiserver.Fault{Match: regexp.MustCompile(`/metrics\.k8s\.io/`), Action: "404", Message: "not found"})
	return server
}

// Args writes the input into a folder, and returns the plugin's arguments without -o.
func (r *Recording) Args(folder string) ([]string, error) {
	args := slices.Concat(r.Command, []string{"--source", "metrics-server"})
	at := slices.Index(args, scenario.InputFile)
	if at < 0 {
		return args, nil
	}
	args[at] = filepath.Join(folder, InputName)
	return args, os.WriteFile(args[at], []byte(r.Input), 0o600)
}
