//go:build unix

package dump

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestLinksAndPipesInAFolderAreSkipped(t *testing.T) {
	outside := files{"pods.json": list(pod("data", "outside"))}.folder(t)
	folder := files{"shop/pods.json": list(pod("shop", "a")), ".git/pods.json": list(pod("data", "hidden"))}.folder(t)
	in := func(name string) string { return filepath.Join(folder, name) }
	if err := errors.Join(
		syscall.Mkfifo(in("nodes.json"), 0o600),
		os.Symlink("self.json", in("self.json")),
		os.Symlink("..", in("shop/up")),
		os.Symlink(filepath.Join(outside, "pods.json"), in("outside.json")),
	); err != nil {
		t.Fatal(err)
	}
	dump, err := LoadFolder(folder)
	if err != nil || len(dump.Snapshot.Pods) != 1 {
		t.Errorf("got %+v, %v", dump, err)
	}
}
