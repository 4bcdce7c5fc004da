package test

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"text/template"

	"sigs.k8s.io/yaml"
)

type krewManifest struct {
	APIVersion, Kind string
	Metadata         struct{ Name string }
	Spec             struct {
		Version, Homepage, ShortDescription, Description, Caveats string
		Platforms                                                 []krewPlatform
	}
}

type krewPlatform struct {
	URI, Sha256, Bin string
	Selector         struct{ MatchLabels map[string]string }
}

func parseManifest(t *testing.T, text string) krewManifest {
	t.Helper()
	var manifest krewManifest
	if err := yaml.UnmarshalStrict([]byte(text), &manifest); err != nil {
		t.Fatal(err)
	}
	slices.SortFunc(manifest.Spec.Platforms, func(a, b krewPlatform) int { return cmp.Compare(a.URI, b.URI) })
	return manifest
}

func TestReleaseBotTemplateEqualsTheGeneratedManifest(t *testing.T) {
	generated := parseManifest(t, readFile(t, "../plugins/headroom.yaml"))
	// The bot's function downloads the archive for its checksum.
	addURIAndSha := func(uri, tag string) string {
		uri = strings.ReplaceAll(uri, "{{ .TagName }}", tag)
		for _, platform := range generated.Spec.Platforms {
			if platform.URI == uri && regexp.MustCompile(`^[0-9a-f]{64}$`).MatchString(platform.Sha256) {
				return fmt.Sprintf("uri: %s\n    sha256: %q", uri, platform.Sha256)
			}
		}
		return "uri: not released"
	}
	var rendered strings.Builder
	source := template.Must(template.New("").Funcs(template.FuncMap{"addURIAndSha": addURIAndSha}).Parse(readFile(t, "../krew/template.yaml")))
	if err := source.Execute(&rendered, map[string]string{"TagName": generated.Spec.Version}); err != nil {
		t.Fatal(err)
	}
	if got := parseManifest(t, rendered.String()); !reflect.DeepEqual(got, generated) || len(got.Spec.Platforms) != 6 {
		t.Errorf("the template gives\n%+v\nand the release gave\n%+v", got, generated)
	}

	var config struct {
		Krews []struct{ Description, Caveats string }
	}
	if err := yaml.Unmarshal([]byte(readFile(t, "../.goreleaser.yaml")), &config); err != nil {
		t.Fatal(err)
	}
	if next := config.Krews[0]; next.Description != generated.Spec.Description || next.Caveats != generated.Spec.Caveats {
		t.Error("the next release would word the manifest differently; change .goreleaser.yaml, the template and the manifest together")
	}
}
