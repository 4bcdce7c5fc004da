// Package dump turns what other tools saved of a cluster into a snapshot: the output of
// kubectl get and of kubectl cluster-info dump, and the support bundles of troubleshoot.sh.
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

// Dump is the facts in a dump.
type Dump struct {
	Snapshot *snapshot.Snapshot
	// whole holds the workloads untrimmed, as a dump cannot be asked for them again.
	whole map[snapshot.Subject]runtime.Object
}

// Decode reads one file, or a tar archive of a folder, compressed or not. Errors call it name.
func Decode(name string, r io.Reader) (*Dump, error) {
	dump, err := decode(r, anyCluster())
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, explain(err))
	}
	return dump, nil
}

// LoadFolder reads the files in a folder, and in those below it.
func LoadFolder(path string) (*Dump, error) {
	dump, err := readFolder(path, anyCluster())
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, explain(err))
	}
	return dump, nil
}

// The marks by which formats are known.
const (
	gzipMagic   = "\x1f\x8b"
	zipMagic    = "PK\x03\x04"
	tarMagic    = "ustar"
	tarMagicEnd = 262
)

func decode(r io.Reader, most limits) (*Dump, error) {
	content := bufio.NewReader(r)
	start, _ := content.Peek(len(gzipMagic)) // An error comes again with the next read.
	if string(start) == gzipMagic {
		inflated, err := gzip.NewReader(content)
		if err != nil {
			return nil, err
		}
		content = bufio.NewReader(inflated)
	}
	meter := &meter{most: most}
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

// Keeping returns the snapshot with the wanted workloads whole, as a live read gives them.
func (d *Dump) Keeping(wanted sets.Set[snapshot.Subject]) *snapshot.Snapshot {
	if wanted.Len() == 0 || len(d.whole) == 0 {
		return d.Snapshot
	}
	policies := *d.Snapshot.Policies
	policies.Workloads = slices.Clone(policies.Workloads)
	for i := range policies.Workloads {
		w := &policies.Workloads[i]
		object, held := d.whole[w.Subject()]
		if held && w.PartOf(wanted) {
			w.Template = new(*w.Template)
			w.Keep(object)
		}
	}
	kept := *d.Snapshot
	kept.Policies = &policies
	return &kept
}
