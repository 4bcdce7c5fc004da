package released

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
)

const ours = "github.com/kubectl-headroom/kubectl-headroom/pkg/"

// source is every package under pkg/ that the plugin is built from, less its tests, type-checked.
type source struct {
	positions *token.FileSet
	files     []*ast.File
	info      *types.Info
	packages  map[string]*types.Package
	libraries types.Importer
}

var loadOnce = sync.OnceValues(load)

func loadSource(t *testing.T) *source {
	t.Helper()
	s, err := loadOnce()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

type listedPackage struct {
	ImportPath, Dir, Export string
	GoFiles                 []string
}

// listPackages returns each package after those that it imports.
func listPackages() ([]listedPackage, error) {
	args := []string{"list", "-deps", "-export", "-json=ImportPath,Dir,Export,GoFiles"}
	// Built as this test was, every package is in the build cache already.
	build, _ := debug.ReadBuildInfo()
	if build != nil && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	var stderr bytes.Buffer
	list := exec.Command("go", append(args, ours+"cmd")...)
	list.Stderr = &stderr
	out, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w: %s", err, &stderr)
	}
	var all []listedPackage
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p listedPackage
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		all = append(all, p)
	}
	return all, nil
}

func load() (*source, error) {
	listed, err := listPackages()
	if err != nil {
		return nil, err
	}
	s := &source{
		positions: token.NewFileSet(),
		packages:  map[string]*types.Package{},
		info: &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{},
			Defs:  map[*ast.Ident]types.Object{},
			Uses:  map[*ast.Ident]types.Object{},
		},
	}
	exports := map[string]string{}
	open := func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) }
	s.libraries = importer.ForCompiler(s.positions, "gc", open)
	for _, p := range listed {
		if !strings.HasPrefix(p.ImportPath, ours) {
			exports[p.ImportPath] = p.Export
		} else if err := s.check(p); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *source) check(p listedPackage) error {
	var files []*ast.File
	for _, name := range p.GoFiles {
		file, err := parser.ParseFile(s.positions, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	checked, err := (&types.Config{Importer: s}).Check(p.ImportPath, s.positions, files, s.info)
	s.packages[p.ImportPath] = checked
	s.files = append(s.files, files...)
	return err
}

// Import implements types.Importer.
func (s *source) Import(path string) (*types.Package, error) {
	if p, ok := s.packages[path]; ok {
		return p, nil
	}
	return s.libraries.Import(path)
}
