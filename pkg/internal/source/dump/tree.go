package dump

import (
	"archive/tar"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// tree reads the files of a folder or an archive, in any order.
type tree struct {
	meter *meter
	// bundle has the files of a support bundle, and loose any others. Those count only if there is no bundle,
	// whose other collectors may have copied objects from anywhere.
	bundle, loose *collection
	looseErr      error
}

func newTree(meter *meter) *tree {
	return &tree{meter: meter, bundle: newCollection(meter), loose: newCollection(meter)}
}

// readFolder follows no link and opens only regular files, so that nothing in the folder can lead it astray or block it.
func readFolder(folder string, most limits) (*Dump, error) {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	t := newTree(&meter{most: most})
	files := os.DirFS(folder)
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return inFile(name, err)
		}
		if err := t.meter.endRecord(nil); err != nil {
			return err
		}
		if entry.IsDir() && name != "." && isHidden(name) {
			return fs.SkipDir
		}
		// The folder's own name counts, as it may be a namespace or a part of a bundle.
		read := t.readerOf(name, path.Join(filepath.Base(absolute), name))
		if read == nil || !entry.Type().IsRegular() {
			return nil
		}
		file, err := files.Open(name)
		if err != nil {
			return inFile(name, err)
		}
		defer file.Close()
		return inFile(name, read(file))
	})
	if err != nil {
		return nil, err
	}
	return t.finish()
}

func readArchive(r io.Reader, meter *meter) (*Dump, error) {
	t := newTree(meter)
	stream := &archiveStream{from: r, meter: meter}
	archive := tar.NewReader(stream)
	for {
		entry, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if err := cmp.Or(meter.endRecord(nil), meter.checkRoomFor(entry.Size)); err != nil {
			return nil, err
		}
		name := path.Clean(entry.Name)
		read := t.readerOf(name, name)
		if read == nil || entry.Typeflag != tar.TypeReg {
			continue
		}
		err = read(archive)
		if err := cmp.Or(stream.failure, inFile(name, err)); err != nil {
			return nil, err
		}
	}
	if stream.ended { // A whole archive has a mark at its end, and is not read past that.
		return nil, errCut
	}
	// The checksum of gzip comes last.
	if _, err := io.Copy(io.Discard, stream); err != nil {
		return nil, err
	}
	return t.finish()
}

// archiveStream counts the bytes of an archive, and keeps its errors apart from those of the files in it.
type archiveStream struct {
	from    io.Reader
	meter   *meter
	ended   bool
	failure error
}

func (s *archiveStream) Read(p []byte) (int, error) {
	n, err := s.from.Read(p)
	err = cmp.Or(s.meter.skip(int64(n)), err)
	if errors.Is(err, io.EOF) {
		s.ended = n == 0
	} else {
		s.failure = cmp.Or(s.failure, err)
	}
	return n, err
}

func inFile(name string, err error) error {
	if err == nil || name == "." {
		return err
	}
	return &fileError{name: name, cause: err}
}

// isHidden is true of .git, and of the ._ files that macOS adds to an archive.
func isHidden(name string) bool { return strings.HasPrefix(path.Base(name), ".") }

// readerOf returns nil for a file of no interest. Errors call the file name, and its place says what it holds.
func (t *tree) readerOf(name, place string) func(io.Reader) error {
	extension := strings.ToLower(path.Ext(place))
	if isHidden(place) || !slices.Contains([]string{".json", ".yaml", ".yml"}, extension) {
		return nil
	}
	if read := t.bundle.bundleReader(place); read != nil {
		return read
	}
	if t.bundle.isBundle || t.looseErr != nil {
		return nil
	}
	return func(r io.Reader) error {
		before := t.loose.recognised
		err := t.loose.read(r, t.loose.originOf(place))
		stranger := errors.Is(err, errForeign) || errors.Is(err, errPrinted)
		if !stranger || t.loose.recognised > before {
			t.looseErr = inFile(name, err)
		}
		return nil
	}
}

// originOf knows the layout of cluster-info dump: a folder for each namespace, with a file named after each kind.
func (c *collection) originOf(place string) origin {
	name := strings.TrimSuffix(path.Base(place), path.Ext(place))
	if !slices.Contains(c.reads(), snapshot.Read(strings.ReplaceAll(name, "-", ""))) {
		return origin{}
	}
	return origin{namespace: path.Base(path.Dir(place))}
}

func (t *tree) finish() (*Dump, error) {
	switch {
	case t.bundle.isBundle:
		return t.bundle.finish()
	case t.looseErr != nil:
		return nil, t.looseErr
	}
	return t.loose.finish()
}
