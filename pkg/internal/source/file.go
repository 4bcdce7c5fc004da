package source

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/dump"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/snapfile"
)

// File replays a snapshot or a dump: a file, a folder, or stdin if the path is "-".
func File(path string, stdin io.Reader, namespace string) (Source, error) {
	facts, err := load(path, stdin)
	if err != nil {
		return nil, err
	}
	snap := facts.Snapshot
	snap.Access = snapshot.Access{Replay: true, Flags: []string{"--from", path}}
	s := newSaved(snap, namespace, labelOf(snap))
	s.keeping = facts.WithUntrimmed
	return s, nil
}

// load reads a dump or a snapshot file. A snapshot file is returned as a Dump in which only Snapshot is set.
func load(path string, stdin io.Reader) (*dump.Dump, error) {
	if path == "-" {
		return decode("standard input", stdin)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return dump.LoadFolder(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	defer file.Close()
	return decode(path, file)
}

func decode(name string, r io.Reader) (*dump.Dump, error) {
	file := bufio.NewReader(r)
	if !snapfile.Recognises(file) {
		return dump.Decode(name, file)
	}
	snap, err := snapfile.Decode(name, file)
	return &dump.Dump{Snapshot: snap}, err
}

func labelOf(snap *snapshot.Snapshot) string {
	at := snap.TakenAt.Format(time.RFC3339)
	switch {
	case snap.Dump != nil:
		return nameOf(snap.Dump.Format) + " made at " + at + " or later. Ages are counted from that time, which is the latest timestamp in the data."
	case snap.IsPast():
		return "Snapshot of " + cmp.Or(snap.Cluster, "a cluster") + " as it was at " + at + ", by Prometheus at " + snap.Prometheus.Name + "."
	case snap.Cluster != "":
		return "Snapshot of cluster " + snap.Cluster + ", taken at " + at + "."
	}
	return "Snapshot taken at " + at + "."
}

func nameOf(format snapshot.DumpFormat) string {
	switch format {
	case snapshot.SupportBundle:
		return "Support bundle"
	case snapshot.ClusterInfo:
		return "cluster-info dump"
	}
	return "Dump"
}
