package lookup

import (
	"fmt"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/shortname"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// Abbreviation is the error for a name that no object has, and that is short for that of exactly one.
type Abbreviation struct {
	Typed, Whole string
}

func (a Abbreviation) Error() string {
	return fmt.Sprintf("%q not found; did you mean %q?", a.Typed, a.Whole)
}

// Abbreviates returns an Abbreviation, or an error that lists the names that may be meant. It is nil if there are none.
func Abbreviates(kind, typed string, names []string) error {
	meant := shortname.Expand(typed, names)
	switch {
	case len(meant) > 1:
		return fmt.Errorf("%s %q could be %s; give more of its name", kind, typed, units.Names(meant))
	case len(meant) == 0, meant[0] == typed, shortname.IsSibling(typed, meant[0]):
		return nil
	}
	return Abbreviation{Typed: typed, Whole: meant[0]}
}

// AbbreviatesLivingOrDead is Abbreviates for a pod that may be gone.
func AbbreviatesLivingOrDead(snap *snapshot.Snapshot, namespace, typed string) error {
	var names []string
	for _, pod := range snap.Pods {
		if pod.Namespace == namespace {
			names = append(names, pod.Name)
		}
	}
	for _, death := range termination.Find(snap, "") {
		if death.Metadata.Namespace == namespace {
			names = append(names, death.Metadata.Name)
		}
	}
	return Abbreviates("pod", typed, names)
}
