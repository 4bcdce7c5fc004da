// Package manifest reads pods and workloads from files as kubectl apply takes them.
package manifest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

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
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && name != "." && !recursive:
				return fs.SkipDir
			case entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))):
				return nil
			}
			return in.AddPath(filepath.Join(path, name), false)
		})
	}
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	defer file.Close()
	return in.Add(path, file)
}

// AddKustomization builds a folder as kubectl apply -k does.
func (in *Input) AddKustomization(folder string) error {
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), folder)
	var text []byte
	if err == nil {
		text, err = built.AsYaml()
	}
	if err != nil {
		return fmt.Errorf("%s: %w; try 'kubectl kustomize %[1]s'", folder, err)
	}
	return in.Add(folder, bytes.NewReader(text))
}

// Add reads a stream of YAML documents or JSON objects. Errors call it name.
func (in *Input) Add(name string, r io.Reader) error {
	content, err := io.ReadAll(io.LimitReader(snapshot.AsUTF8(r), maxFileBytes))
	if err != nil || int64(len(content)) == maxFileBytes {
		return fmt.Errorf("cannot read %s: %w", name, errors.Join(err, errors.New("it is damaged, or past the limit of "+units.Exact(maxFileBytes))))
	}
	content = bytes.ReplaceAll(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	content = bytes.ReplaceAll(content, []byte("\n\ufeff"), []byte("\n")) // Files that were joined keep their byte-order marks.
	if objects, isJSON := splitJSON(content); isJSON {
		for _, object := range objects {
			if err := in.addObject(name, object); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		return nil
	}
	documents := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(content)))
	for number := 1; ; number++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		var object []byte
		if err == nil {
			object, err = yaml.YAMLToJSON(document)
		}
		if err != nil {
			return fmt.Errorf("%s: document %d is not valid YAML or JSON (%s); %s", name, number, strings.TrimPrefix(err.Error(), "yaml: "), hint(document))
		}
		if err := in.addObject(name, object); err != nil {
			return fmt.Errorf("%s: document %d: %w", name, number, err)
		}
	}
}

func splitJSON(content []byte) (objects []json.RawMessage, isJSON bool) {
	for decoder := json.NewDecoder(bytes.NewReader(content)); ; {
		var object json.RawMessage
		if err := decoder.Decode(&object); err != nil {
			return objects, errors.Is(err, io.EOF)
		}
		objects = append(objects, object)
	}
}

func hint(document []byte) string {
	switch {
	case bytes.HasPrefix(bytes.TrimSpace(document), []byte("```")):
		return "remove the Markdown fence around it"
	case bytes.HasPrefix(bytes.TrimSpace(document), []byte("//")):
		return "JSON has no comments; remove them"
	case bytes.Contains(document, []byte("{{")):
		return "render a Helm chart first, with 'helm template'"
	case bytes.Contains(document, []byte("\n\t")):
		return "indent with spaces, not tabs"
	case bytes.Contains(document, []byte("\u00a0")):
		return "it has non-breaking spaces, as from a web page; replace them"
	}
	return "fix it there; lines count from the start of that document"
}
