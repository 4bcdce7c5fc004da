package manifest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// maxEntries stops overlays that take in one another over and over.
const maxEntries = 10_000

var (
	// remoteFile mirrors kustomize's loader.IsRemoteFile.
	remoteFile = regexp.MustCompile(`(?i)^https?:`)
	// repository mirrors its git.extractHost.
	repository = regexp.MustCompile(`(?i)^(git::)?([a-z]+://|[a-z][a-z0-9-]*@[^/:]*[/:]|github\.com[/:])`)
)

// refuseRemote looks through a kustomization's whole tree for what kustomize would fetch, which no option of its own
// forbids. Whatever cannot be read or understood is passed over: the build then stops at it, and says why.
func refuseRemote(folder string, disk *boundedDisk) error {
	if remoteFile.MatchString(folder) || repository.MatchString(folder) {
		return notFetched("-k", folder)
	}
	s := survey{disk: disk, below: map[filesys.ConfirmedDir]int{}}
	err := s.folder(folder)
	return cmp.Or(err, disk.refusal)
}

func notFetched(namedBy, address string) error {
	return fmt.Errorf("%s names %s, but URLs and git repositories are not fetched; "+
		"pipe it in, as in 'kubectl kustomize DIR | kubectl headroom fit -f -'", namedBy, address)
}

const unfinished = -1

type survey struct {
	disk *boundedDisk
	// entries counts the resources, components and plugins that the build would load, repeats included.
	entries int
	// below holds each folder's share of them, or unfinished.
	below map[filesys.ConfirmedDir]int
}

func (s *survey) folder(path string) error {
	if !s.disk.IsDir(path) {
		return nil
	}
	root, err := filesys.ConfirmDir(s.disk, path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	entries, entered := s.below[root]
	if entries == unfinished {
		return fmt.Errorf("%s takes in itself; remove the cycle", root)
	}
	if entered {
		s.entries += entries
		return nil
	}
	before := s.entries
	s.below[root] = unfinished
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if err := s.kustomization(root, root.Join(name)); err != nil {
			return err
		}
	}
	s.below[root] = s.entries - before
	return nil
}

func (s *survey) kustomization(root filesys.ConfirmedDir, file string) error {
	var k types.Kustomization
	content, err := s.disk.ReadFile(file)
	if err != nil || k.Unmarshal(content) != nil {
		return nil
	}
	if err := s.sources(file, sourcesOf(&k)); err != nil {
		return err
	}
	plugins := slices.Concat(k.Generators, k.Transformers, k.Validators)
	for _, entry := range slices.Concat(plugins, basesOf(&k)) {
		if remoteFile.MatchString(entry) || repository.MatchString(entry) {
			return notFetched(file, entry)
		}
		if err := s.folder(root.Join(entry)); err != nil {
			return err
		}
		s.entries++
		if s.entries > maxEntries {
			return fmt.Errorf("%s takes the kustomization past the limit of %d files and folders", file, maxEntries)
		}
	}
	for _, entry := range plugins {
		if err := s.plugins(file, s.pluginText(root, entry)); err != nil {
			return err
		}
	}
	return nil
}

// pluginText returns the configurations that an entry stands for. A folder is built, as it can patch its own.
func (s *survey) pluginText(root filesys.ConfirmedDir, entry string) []byte {
	path := root.Join(entry)
	text := []byte(entry)
	if s.disk.IsDir(path) {
		text, _ = s.disk.build(path)
	} else if s.disk.Exists(path) {
		text, _ = s.disk.ReadFile(path)
	}
	return text
}

func (s *survey) plugins(file string, text []byte) error {
	if err := s.disk.aliases.Charge(text); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	configs, _ := provider.NewDefaultDepProvider().GetResourceFactory().SliceFromBytes(text)
	for _, config := range configs {
		if err := s.sources("a plugin of "+file, sourcesOfPlugin(config)); err != nil {
			return err
		}
	}
	return nil
}

// sources takes the names of files, and the patches that stand inline in their place.
func (s *survey) sources(namedBy string, sources []string) error {
	for _, source := range sources {
		if remoteFile.MatchString(source) {
			return notFetched(namedBy, source)
		}
		if err := s.disk.aliases.Charge([]byte(source)); err != nil {
			return fmt.Errorf("%s: %w", namedBy, err)
		}
	}
	return nil
}
