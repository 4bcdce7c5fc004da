// Package snapfile reads and writes snapshot files.
package snapfile

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// FormatVersion is increased when an older release would misread a new file. New optional fields do not increase it.
const FormatVersion = 2

const fileKind = "HeadroomSnapshot"

// file is the document on disk. The header comes first so that a wrong file is refused at once.
type file struct {
	Kind          kind    `json:"kind"`
	FormatVersion version `json:"formatVersion"`
	snapshot.Snapshot
}

// Write encodes the snapshot as JSON. It fails if Decode would reject the result.
func Write(w io.Writer, s *snapshot.Snapshot) error { return write(w, s, defaultLimits()) }

func write(w io.Writer, s *snapshot.Snapshot, most limits) error {
	document := file{Kind: fileKind, FormatVersion: FormatVersion, Snapshot: *s}
	if err := document.validate(); err != nil {
		return unopenable(err)
	}
	err := document.encode(w, most)
	if exceeded, ok := errors.AsType[limitError](err); ok {
		return unopenable(exceeded)
	}
	return err
}

func unopenable(cause error) error {
	return fmt.Errorf("--from could not open this snapshot: %w; run your commands against the cluster instead", cause)
}

func (f *file) encode(w io.Writer, most limits) error {
	measured := &meter{limits: most}
	buffered := bufio.NewWriter(w)
	encoder := jsontext.NewEncoder(meteredWriter{to: buffered, meter: measured}, jsontext.AllowInvalidUTF8(true))
	if err := json.MarshalEncode(encoder, f, json.Deterministic(true), measured.options()); err != nil {
		return err
	}
	if err := measured.endRecord(measured.size); err != nil {
		return err
	}
	return buffered.Flush()
}

// Save writes the snapshot to path, compressed if path ends in .gz. It never leaves a partly written file.
func Save(ctx context.Context, path string, s *snapshot.Snapshot) error {
	if err := save(ctx, path, s); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, withoutPath(err))
	}
	return nil
}

func save(ctx context.Context, path string, s *snapshot.Snapshot) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		if info, err := os.Stat(target); err == nil && !info.Mode().IsRegular() {
			return errors.New("it is not a regular file; name a file, or - for standard output")
		}
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), ".headroom-*")
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no folder %s; create it first", filepath.Dir(path))
	} else if err != nil {
		return err
	}
	defer discard(temporary)
	// Remove the temporary file as soon as the program is interrupted, as it may exit before a slow write returns. The next write then fails.
	stop := context.AfterFunc(ctx, func() { discard(temporary) })
	defer stop()

	if strings.HasSuffix(path, ".gz") {
		compressed := gzip.NewWriter(temporary)
		err = errors.Join(Write(compressed, s), compressed.Close())
	} else {
		err = Write(temporary, s)
	}
	if err != nil {
		return err
	}
	if err := errors.Join(temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), path)
}

// discard removes a file that may still be open, or may already be removed.
func discard(f *os.File) {
	_ = f.Close() // Windows cannot remove an open file.
	_ = os.Remove(f.Name())
}

// withoutPath drops the operation and path from a file error, for a message that names the file itself.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
