package manifest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	top      = "kustomization.yaml"
	namedPod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{name: c}]}\n"
)

type tree map[string]string

func (files tree) write(t *testing.T, address string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "URL", address)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func builtin(kind, fields string) string {
	return fmt.Sprintf("{apiVersion: builtin, kind: %s, metadata: {name: p}, %s}", kind, fields)
}

func TestNothingIsFetched(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("%s was fetched", r.URL)
		http.NotFound(w, r)
	}))
	defer server.Close()

	trees := []tree{
		{top: "resources: [base]", "base/kustomization.yml": "components: [../c]", "c/Kustomization": "resources: ['URL']"},
		{top: "transformers: [t.yaml]", "t.yaml": "{apiVersion: v1, kind: List, items: [" + builtin("PatchTransformer", "path: 'URL'") + "]}"},
		{
			top:        "transformers: [t]",
			"t/" + top: `{resources: [t.yaml], patches: [{target: {name: p}, patch: '[{"op": "add", "path": "/path", "value": "URL"}]'}]}`,
			"t/t.yaml": builtin("PatchTransformer", "path: local.yaml"),
		},
	}
	for _, text := range []string{
		"resources: ['URL']", "Resources: ['URL']", "bases: ['URL']", "components: ['URL']", "components: ['git::URL']",
		"crds: ['URL']", "configurations: ['URL']", "openapi: {path: 'URL'}", "replacements: [{path: 'URL'}]",
		"generators: ['URL']", "transformers: ['URL']", "validators: ['URL']",
		"patches: [{path: 'URL'}]", "patchesJson6902: [{path: 'URL', target: {name: a}}]", "patchesStrategicMerge: ['URL']",
		"configMapGenerator: [{name: m, files: ['key=URL']}]", "configMapGenerator: [{name: m, env: 'URL'}]",
		"secretGenerator: [{name: m, envs: ['URL']}]",
		`generators: ["` + builtin("SecretGenerator", "files: ['URL']") + `"]`,
		`transformers: ["` + builtin("PatchStrategicMergeTransformer", "paths: ['URL']") + `"]`,
		`transformers: ["` + builtin("ReplacementTransformer", "replacements: [{path: 'URL'}]") + `"]`,
		`transformers: ["` + builtin("ValueAddTransformer", "targetFilePath: 'URL'") + `"]`,
	} {
		trees = append(trees, tree{top: text})
	}
	address := server.URL + "/org/repo"
	for _, files := range trees {
		err := new(Reader).AddKustomization(files.write(t, address))
		if err == nil || !strings.Contains(err.Error(), address+", but URLs and git repositories are not fetched") {
			t.Errorf("%v: got %v", files, err)
		}
	}
	if err := new(Reader).AddKustomization(address); err == nil || !strings.Contains(err.Error(), "not fetched") {
		t.Errorf("as the folder: got %v", err)
	}
}

func TestRepositoriesAreToldFromFolders(t *testing.T) {
	for entry, want := range map[string]bool{
		"github.com/org/repo//base?ref=v1": true,
		"GitHub.com:org/repo":              true,
		"git@example.com:org/repo.git":     true,
		"ssh://git@example.com/org/repo":   true,
		"file:///srv/repo.git":             true,
		"../base":                          false,
		"./github.com/org/repo":            false,
		"app@2.yaml":                       false,
	} {
		if repository.MatchString(entry) != want {
			t.Errorf("%s: want %v", entry, want)
		}
	}
}

func TestAURLThatIsOnlyDataIsAccepted(t *testing.T) {
	files := tree{
		top: "{resources: [a, b], transformers: [t], commonAnnotations: {docs: 'URL'}, " +
			"configMapGenerator: [{name: m, literals: ['home=URL']}]}",
		"a/" + top: "{resources: [../base], namePrefix: a-}", "b/" + top: "{resources: [../base], namePrefix: b-}",
		"base/" + top: "resources: [pod.yaml]", "base/pod.yaml": namedPod,
		"t/" + top: "resources: [t.yaml]",
		"t/t.yaml": builtin("AnnotationsTransformer", "annotations: {path: 'URL'}, fieldSpecs: [{path: metadata/annotations}]"),
	}
	var in Reader
	if err := in.AddKustomization(files.write(t, "http://127.0.0.1/")); err != nil || len(in.Workloads) != 2 {
		t.Errorf("got %d workloads and %v", len(in.Workloads), err)
	}
}

func TestKustomizationsAreBounded(t *testing.T) {
	bomb := aliased(200_000, 5000)
	doubling := tree{top: "resources: [l0]", "l30/" + top: "namePrefix: a"}
	for i := range 30 {
		doubling[fmt.Sprintf("l%d/%s", i, top)] = fmt.Sprintf("resources: [../l%d, ../l%[1]d]", i+1)
	}
	for name, c := range map[string]struct {
		files tree
		want  string
	}{
		"aliases in a resource":   {tree{top: "resources: [a.yaml]", "a.yaml": bomb}, "maximum of 16Mi"},
		"aliases in itself":       {tree{top: bomb}, "maximum of 16Mi"},
		"aliases in a patch":      {tree{top: fmt.Sprintf("patches: [{patch: %q}]", bomb)}, "maximum of 16Mi"},
		"aliases in a plugin":     {tree{top: fmt.Sprintf("transformers: [%q]", bomb)}, "maximum of 16Mi"},
		"a cycle":                 {tree{top: "resources: [a]", "a/" + top: "transformers: [..]"}, "cycle"},
		"overlays that double up": {doubling, "maximum of 10000 files"},
	} {
		if err := new(Reader).AddKustomization(c.files.write(t, "")); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %.300v, want %q", name, err, c.want)
		}
	}
}
