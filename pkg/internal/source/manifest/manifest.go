// Package manifest reads workloads from files as kubectl apply takes them.
package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/textfile"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

const maxFileBytes = 64 * units.Mi

// Input is what the files hold that bears on pods.
type Input struct {
	Workloads []Workload
	Policies  snapshot.Policies
	Custom    []Custom
	Retired   []Retired
	// Unknown names the fields that no such object has, which are likely misspelt.
	Unknown []string

	named   sets.Set[snapshot.Subject]
	aliases textfile.Budget
	// atOpenEnd is true while reading a document that may have been cut, and still parse.
	atOpenEnd bool
}

// MakesPods reports whether anything in the input could change the number of pods.
func (in *Input) MakesPods() bool {
	return len(in.Workloads)+len(in.Custom)+len(in.Policies.Autoscalers) > 0
}

// LeansOnServiceAccounts reports whether a workload names a ServiceAccount that is not in the input.
func (in *Input) LeansOnServiceAccounts() bool {
	return slices.ContainsFunc(in.Workloads, func(w Workload) bool {
		account := snapshot.ServiceAccount{Namespace: w.Spec.Namespace, Name: w.Spec.Template.ServiceAccount}
		return account.Name != "" && !slices.Contains(in.Policies.ServiceAccounts, account)
	})
}

// DefaultTo puts in a namespace every object that belongs in one and names none.
func (in *Input) DefaultTo(namespace string) {
	p := &in.Policies
	fillEach(in.Workloads, namespace, func(w *Workload) *string { return &w.Spec.Namespace })
	fillEach(in.Custom, namespace, func(c *Custom) *string { return &c.Namespace })
	fillEach(p.ServiceAccounts, namespace, func(a *snapshot.ServiceAccount) *string { return &a.Namespace })
	fillEach(p.LimitRanges, namespace, func(l *snapshot.LimitRange) *string { return &l.Namespace })
	fillEach(p.Quotas, namespace, func(q *snapshot.Quota) *string { return &q.Namespace })
	fillEach(p.Budgets, namespace, func(b *snapshot.DisruptionBudget) *string { return &b.Namespace })
	fillEach(p.Claims, namespace, func(c *snapshot.Claim) *string { return &c.Namespace })
	fillEach(p.Autoscalers, namespace, func(a *snapshot.Autoscaler) *string { return &a.Namespace })
}

func fillEach[Object any](objects []Object, value string, field func(*Object) *string) {
	for i := range objects {
		fill(field(&objects[i]), value)
	}
}

// Subjects names the workloads.
func (in *Input) Subjects() sets.Set[snapshot.Subject] {
	subjects := sets.New[snapshot.Subject]()
	for i := range in.Workloads {
		subjects.Insert(in.Workloads[i].Spec.Subject())
	}
	return subjects
}

// AddPath reads a file, or the manifests in a folder.
func (in *Input) AddPath(path string, recursive bool) error {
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

func (in *Input) addFolder(folder string, recursive bool) error {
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
