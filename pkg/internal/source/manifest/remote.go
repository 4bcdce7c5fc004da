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

// maxEntries limits the files and folders that a build loads. Overlays that include one base many times can multiply this number.
const maxEntries = 10_000

var (
	// remoteFile mirrors kustomize's loader.IsRemoteFile.
	remoteFile = regexp.MustCompile(`(?i)^https?:`)
	// repository mirrors kustomize's git.extractHost.
	repository = regexp.MustCompile(`(?i)^(git::)?([a-z]+://|[a-z][a-z0-9-]*@[^/:]*[/:]|github\.com[/:])`)
)

// refuseRemote returns an error if a kustomization, or any that it includes, names a URL or a git repository. kustomize would fetch
// these, and has no option to forbid that. Unreadable or invalid files are skipped here, because the build reports them.
func refuseRemote(folder string, disk *boundedDisk) error {
	if remoteFile.MatchString(folder) || repository.MatchString(folder) {
		return notFetched("-k", folder)
	}
	s := remoteScanner{disk: disk, entriesByFolder: map[filesys.ConfirmedDir]int{}}
	err := s.scanFolder(folder)
	return cmp.Or(err, disk.refusal)
}

func notFetched(namedBy, address string) error {
	return fmt.Errorf("%s names %s, but URLs and git repositories are not fetched; "+
		"pipe it in, as in 'kubectl kustomize DIR | kubectl headroom fit -f -'", namedBy, address)
}

// beingScanned marks a folder whose scan has not finished. Reaching such a folder again means that there is a cycle.
const beingScanned = -1

// remoteScanner walks the files of a kustomization for refuseRemote.
type remoteScanner struct {
	disk *boundedDisk
	// entries counts the resources, components and plugins that the build would load, repeats included.
	entries int
	// entriesByFolder holds the number of entries under each folder, or beingScanned.
	entriesByFolder map[filesys.ConfirmedDir]int
}

func (s *remoteScanner) scanFolder(path string) error {
	if !s.disk.IsDir(path) {
		return nil
	}
	root, err := filesys.ConfirmDir(s.disk, path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	entries, entered := s.entriesByFolder[root]
	if entries == beingScanned {
		return fmt.Errorf("%s includes itself; remove the cycle", root)
	}
	if entered {
		s.entries += entries
		return nil
	}
	before := s.entries
	s.entriesByFolder[root] = beingScanned
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if err := s.scanKustomization(root, root.Join(name)); err != nil {
			return err
		}
	}
	s.entriesByFolder[root] = s.entries - before
	return nil
}

func (s *remoteScanner) scanKustomization(root filesys.ConfirmedDir, file string) error {
	var k types.Kustomization
	content, err := s.disk.ReadFile(file)
	if err != nil || k.Unmarshal(content) != nil {
		return nil
	}
	if err := s.scanSources(file, sourcesOf(&k)); err != nil {
		return err
	}
	plugins := slices.Concat(k.Generators, k.Transformers, k.Validators)
	for _, entry := range slices.Concat(plugins, basesOf(&k)) {
		if remoteFile.MatchString(entry) || repository.MatchString(entry) {
			return notFetched(file, entry)
		}
		if err := s.scanFolder(root.Join(entry)); err != nil {
			return err
		}
		s.entries++
		if s.entries > maxEntries {
			return fmt.Errorf("with %s, the kustomization has more than the maximum of %d files and folders", file, maxEntries)
		}
	}
	for _, entry := range plugins {
		if err := s.scanPlugins(file, s.pluginText(root, entry)); err != nil {
			return err
		}
	}
	return nil
}

// pluginText returns the plugin configurations of an entry, which is a folder, a file or inline YAML.
// A folder has to be built, because it can patch its own configurations.
func (s *remoteScanner) pluginText(root filesys.ConfirmedDir, entry string) []byte {
	path := root.Join(entry)
	text := []byte(entry)
	if s.disk.IsDir(path) {
		text, _ = s.disk.build(path)
	} else if s.disk.Exists(path) {
		text, _ = s.disk.ReadFile(path)
	}
	return text
}

func (s *remoteScanner) scanPlugins(file string, text []byte) error {
	if err := s.disk.aliases.Add(text); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	configs, _ := provider.NewDefaultDepProvider().GetResourceFactory().SliceFromBytes(text)
	for _, config := range configs {
		if err := s.scanSources("a plugin of "+file, sourcesOfPlugin(config)); err != nil {
			return err
		}
	}
	return nil
}

// scanSources checks file names and inline patches, for URLs and for too many YAML aliases.
func (s *remoteScanner) scanSources(namedBy string, sources []string) error {
	for _, source := range sources {
		if remoteFile.MatchString(source) {
			return notFetched(namedBy, source)
		}
		if err := s.disk.aliases.Add([]byte(source)); err != nil {
			return fmt.Errorf("%s: %w", namedBy, err)
		}
	}
	return nil
}
