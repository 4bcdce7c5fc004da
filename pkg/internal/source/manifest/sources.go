package manifest

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"
)

// basesOf returns the entries that can be a folder or a git repository, except for plugins.
func basesOf(k *types.Kustomization) []string {
	return slices.Concat(k.Resources, k.Components, k.Bases) //nolint:staticcheck // Deprecated fields are still loaded.
}

// sourcesOf returns the other files that a kustomization loads, and its inline patches. Helm is disabled, so charts are not listed.
//
//nolint:staticcheck // Deprecated fields are still loaded.
func sourcesOf(k *types.Kustomization) []string {
	sources := slices.Concat(k.Crds, k.Configurations, []string{k.OpenAPI["path"]})
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) {
		sources = append(sources, patch.Path, patch.Patch)
	}
	for _, patch := range k.PatchesStrategicMerge {
		sources = append(sources, string(patch))
	}
	for _, replacement := range k.Replacements {
		sources = append(sources, replacement.Path)
	}
	for _, generator := range k.ConfigMapGenerator {
		sources = append(sources, sourcesOfGenerator(generator.KvPairSources)...)
	}
	for _, generator := range k.SecretGenerator {
		sources = append(sources, sourcesOfGenerator(generator.KvPairSources)...)
	}
	return sources
}

func sourcesOfGenerator(generator types.KvPairSources) []string {
	sources := slices.Concat(generator.FileSources, generator.EnvSources, []string{generator.EnvSource})
	for _, source := range generator.FileSources {
		if _, path, hasKey := strings.Cut(source, "="); hasKey {
			sources = append(sources, path)
		}
	}
	return sources
}

// pluginConfig has the fields in which kustomize's built-in plugins take a file or a patch.
type pluginConfig struct {
	Path, TargetFilePath   string
	Patch, Patches, JSONOp string
	Paths, Files, Envs     []string
	Replacements           []struct{ Path string }
}

func sourcesOfPlugin(plugin *resource.Resource) []string {
	var config pluginConfig
	text, _ := plugin.AsYAML()        // The build reports this error.
	_ = yaml.Unmarshal(text, &config) // A field of another type is skipped, and the rest are read.
	sources := slices.Concat(
		[]string{config.Path, config.TargetFilePath, config.Patch, config.Patches, config.JSONOp},
		config.Paths,
		sourcesOfGenerator(types.KvPairSources{FileSources: config.Files, EnvSources: config.Envs}),
	)
	for _, replacement := range config.Replacements {
		sources = append(sources, replacement.Path)
	}
	return sources
}
