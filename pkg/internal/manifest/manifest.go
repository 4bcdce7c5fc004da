// Package manifest reads workloads from files as kubectl apply takes them.
package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

const maxFileBytes = 64 * units.Mi

// Input is what the files hold that bears on scheduling.
type Input struct {
	Workloads       []Workload
	PriorityClasses []snapshot.PriorityClass
	// Unknown names the fields that no such object has, which are likely misspelt.
	Unknown []string
}

// AddPath reads a file, or the manifests in a folder.
func (in *Input) AddPath(path string, recursive bool) error {
	if strings.Contains(path, "://") {
		return fmt.Errorf("%s: URLs are not fetched; pipe it in, as in 'curl URL | kubectl headroom fit -f -'", path)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return in.addFolder(path, recursive)
	}
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	defer file.Close()
	return in.Add(path, file)
}

func (in *Input) addFolder(folder string, recursive bool) error {
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && !recursive:
			return fs.SkipDir
		case entry.IsDir() || !hasManifestExtension(name):
			return nil
		}
		return in.AddPath(filepath.Join(folder, name), false)
	})
}

func hasManifestExtension(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".yaml" || extension == ".yml" || extension == ".json"
}

// AddKustomization builds a folder as kubectl apply -k does.
func (in *Input) AddKustomization(folder string) error {
	text, err := kustomize(folder)
	if err != nil {
		return fmt.Errorf("%s: %w; try 'kubectl kustomize %[1]s'", folder, err)
	}
	return in.Add(folder, bytes.NewReader(text))
}

func kustomize(folder string) ([]byte, error) {
	kustomizer := krusty.MakeKustomizer(krusty.MakeDefaultOptions())
	built, err := kustomizer.Run(filesys.MakeFsOnDisk(), folder)
	if err != nil {
		return nil, err
	}
	return built.AsYaml()
}
