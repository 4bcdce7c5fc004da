package manifest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// maxTypos is the largest edit distance at which an unknown kind counts as a misspelling of a built-in kind.
const maxTypos = 2

// checkKind reports whether an object's kind is built in or custom. Like kubectl, it returns an error for a kind that is neither.
func (in *Reader) checkKind(o *object) (builtIn bool, err error) {
	version, err := schema.ParseGroupVersion(o.APIVersion)
	if err != nil {
		return false, fmt.Errorf("%q is not an apiVersion; write it as GROUP/VERSION", o.APIVersion)
	}
	// A custom resource's group has a dot in it.
	if strings.Contains(version.Group, ".") && !scheme.Scheme.IsGroupRegistered(version.Group) {
		return false, nil
	}
	if minor, retired := removedIn(version.WithKind(o.Kind)); retired {
		successor, _ := stableVersionOf(o.Kind)
		in.Retired = append(in.Retired, snapshot.RetiredObject{
			File: o.file, Kind: o.Kind, Name: o.name, APIVersion: o.APIVersion, Minor: minor, Successor: successor,
		})
		return true, nil
	}
	if scheme.Scheme.Recognizes(version.WithKind(o.Kind)) {
		return true, nil
	}
	if right, known := stableVersionOf(o.Kind); known {
		if o.APIVersion == "" {
			return true, nil
		}
		return false, fmt.Errorf("there is no such kind in %q; write apiVersion: %s", o.APIVersion, right)
	}
	if meant := nearestKind(o.Kind); meant != "" {
		return false, fmt.Errorf("%q is not a kind; write %s", o.Kind, meant)
	}
	if strings.Contains(version.Group, ".") { // The kind may be newer than our client-go.
		return true, nil
	}
	return false, fmt.Errorf("there is no such kind in %q; see 'kubectl api-resources', and check that the file is whole", o.APIVersion)
}

func removedIn(kind schema.GroupVersionKind) (minor int, removed bool) {
	switch kind.GroupVersion().String() { // client-go no longer has these types.
	case "autoscaling/v2beta1":
		return 25, true
	case "autoscaling/v2beta2":
		return 26, true
	}
	if kind.Kind == "PodSecurityPolicy" {
		return 25, true
	}
	object, _ := scheme.Scheme.New(kind)
	lifecycle, hasLifecycle := object.(interface{ APILifecycleRemoved() (major, minor int) })
	if !hasLifecycle {
		return 0, false
	}
	_, minor = lifecycle.APILifecycleRemoved()
	return minor, true
}

// stableKinds yields the built-in kinds that can be applied, in their versions that are neither alpha nor beta.
func stableKinds(yield func(schema.GroupVersionKind) bool) {
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		_, hasMetadata := goType.FieldByName("ObjectMeta")
		if hasMetadata && len(kind.Version) == len("v1") && !yield(kind) {
			return
		}
	}
}

func stableVersionOf(name string) (apiVersion string, known bool) {
	for kind := range stableKinds {
		if kind.Kind == name {
			apiVersion = max(apiVersion, kind.GroupVersion().String())
		}
	}
	return apiVersion, apiVersion != ""
}

// nearestKind returns the built-in kind that a misspelt word probably means, or "".
func nearestKind(word string) (nearest string) {
	word = strings.ToLower(strings.Trim(norm.NFKC.String(word), " ."))
	if len(word) > 64 {
		return ""
	}
	fewest := maxTypos + 1
	for kind := range stableKinds {
		typos := levenshtein.ComputeDistance(word, strings.ToLower(kind.Kind))
		if typos < fewest || typos == fewest && kind.Kind < nearest {
			nearest = kind.Kind
			fewest = typos
		}
	}
	return nearest
}
