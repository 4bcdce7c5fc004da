// Package snapfile is the file format of a snapshot.
package snapfile

import (
	"bufio"
	"compress/gzip"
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

// FormatVersion rises when an older release would misread a new file. New optional fields do not raise it.
const FormatVersion = 1

const fileKind = "HeadroomSnapshot"

// file is the document on disk. The header comes first so that a wrong file is refused at once.
type file struct {
	Kind          kind    `json:"kind"`
	FormatVersion version `json:"formatVersion"`
	snapshot.Snapshot
}

// Write encodes the snapshot as JSON.
func Write(w io.Writer, s *snapshot.Snapshot) error {
	buffered := bufio.NewWriter(w)
	document := file{Kind: fileKind, FormatVersion: FormatVersion, Snapshot: *s}
	encoder := jsontext.NewEncoder(buffered, jsontext.AllowInvalidUTF8(true))
	if err := json.MarshalEncode(encoder, &document, json.Deterministic(true)); err != nil {
		return err
	}
	return buffered.Flush()
}

// Save writes the snapshot to path, compressed if that ends in .gz. The file appears whole or not at all.
func Save(path string, s *snapshot.Snapshot) error {
	if err := save(path, s); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, withoutPath(err))
	}
	return nil
}

func save(path string, s *snapshot.Snapshot) error {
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
	defer os.Remove(temporary.Name())
	defer temporary.Close()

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

// withoutPath drops the operation and path from a file error, for a message that names the file itself.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
