// Package manifest reads Kubernetes objects from files, folders and kustomizations, in the formats that kubectl apply accepts.
package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/textfile"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

const maxFileBytes = 64 * units.Mi

// Reader collects the objects of any number of files. Its zero value is ready to use.
type Reader struct {
	snapshot.Manifests

	named   sets.Set[snapshot.Subject]
	aliases textfile.AliasLimit
	// mayBeTruncated is true while reading a document that would still parse if the end of the file were missing.
	mayBeTruncated bool
}

// AddPath reads a file, or the manifests in a folder.
func (in *Reader) AddPath(path string, recursive bool) error {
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

func (in *Reader) addFolder(folder string, recursive bool) error {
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
