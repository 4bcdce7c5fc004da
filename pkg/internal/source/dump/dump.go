// Package dump builds a snapshot from the output of other tools: kubectl get, kubectl cluster-info dump, and the support bundles of
// troubleshoot.sh.
package dump

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Dump is the content of a dump.
type Dump struct {
	Snapshot *snapshot.Snapshot
	// untrimmed keeps the full workload objects for Keeping, because the dump cannot be read a second time.
	untrimmed map[snapshot.Subject]runtime.Object
}

// Decode reads one file or a tar archive, which may be compressed with gzip. name is used in error messages.
func Decode(name string, r io.Reader) (*Dump, error) {
	dump, err := decode(r, defaultLimits())
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, withRemedy(err))
	}
	return dump, nil
}

// LoadFolder reads the files in a folder and its subfolders.
func LoadFolder(path string) (*Dump, error) {
	dump, err := readFolder(path, defaultLimits())
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, withRemedy(err))
	}
	return dump, nil
}

// The magic bytes that identify file formats.
const (
	gzipMagic   = "\x1f\x8b"
	zipMagic    = "PK\x03\x04"
	tarMagic    = "ustar"
	tarMagicEnd = 262
)

func decode(r io.Reader, maximum limits) (*Dump, error) {
	content := bufio.NewReader(r)
	start, _ := content.Peek(len(gzipMagic)) // The next read returns the same error.
	if string(start) == gzipMagic {
		inflated, err := gzip.NewReader(content)
		if err != nil {
			return nil, err
		}
		content = bufio.NewReader(inflated)
	}
	meter := &meter{limits: maximum}
	start, _ = content.Peek(tarMagicEnd)
	switch {
	case bytes.HasPrefix(start, []byte(zipMagic)):
		return nil, errZip
	case len(start) == tarMagicEnd && bytes.HasSuffix(start, []byte(tarMagic)):
		return readArchive(content, meter)
	}
	found := newCollection(meter)
	if err := found.read(content, origin{}); err != nil {
		return nil, err
	}
	if meter.textBytes == 0 {
		return nil, errEmpty
	}
	return found.finish()
}

// WithUntrimmed returns the snapshot with the untrimmed objects attached to the wanted workloads, as a read from a live cluster does.
func (d *Dump) WithUntrimmed(wanted sets.Set[snapshot.Subject]) *snapshot.Snapshot {
	if wanted.Len() == 0 || len(d.untrimmed) == 0 {
		return d.Snapshot
	}
	policies := *d.Snapshot.Policies
	policies.Workloads = slices.Clone(policies.Workloads)
	for i := range policies.Workloads {
		w := &policies.Workloads[i]
		object, held := d.untrimmed[w.Subject()]
		if held && w.PartOf(wanted) {
			w.Template = new(*w.Template)
			w.AttachObject(object)
		}
	}
	kept := *d.Snapshot
	kept.Policies = &policies
	return &kept
}
