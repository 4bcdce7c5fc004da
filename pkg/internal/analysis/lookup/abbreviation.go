package lookup

import (
	"fmt"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/shortname"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// Abbreviation is the error for a name that does not exist, but is a shortened form of exactly one name that does.
type Abbreviation struct {
	Typed, Whole string
}

func (a Abbreviation) Error() string {
	return fmt.Sprintf("%q not found; did you mean %q?", a.Typed, a.Whole)
}

// Abbreviates returns an Abbreviation if typed is short for one of the names, and an error that lists them if it is short for several.
// Otherwise it returns nil.
func Abbreviates(kind, typed string, names []string) error {
	meant := shortname.Expand(typed, names)
	switch {
	case len(meant) > 1:
		return fmt.Errorf("%s %q could be %s; give more of its name", kind, typed, units.Names(meant))
	case len(meant) == 0, meant[0] == typed, shortname.OnlyAddsDigits(typed, meant[0]):
		return nil
	}
	return Abbreviation{Typed: typed, Whole: meant[0]}
}

// AbbreviatesAnyPod calls Abbreviates with the names of the existing and the terminated pods of a namespace.
func AbbreviatesAnyPod(snap *snapshot.Snapshot, namespace, typed string) error {
	var names []string
	for _, pod := range snap.Pods {
		if pod.Namespace == namespace {
			names = append(names, pod.Name)
		}
	}
	for _, terminated := range termination.Find(snap, "") {
		if terminated.Metadata.Namespace == namespace {
			names = append(names, terminated.Metadata.Name)
		}
	}
	return Abbreviates("pod", typed, names)
}
