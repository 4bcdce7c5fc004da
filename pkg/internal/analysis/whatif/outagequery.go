package whatif

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/lookup"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/nodelifecycle"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// Mode is how nodes are lost.
type Mode string

// The modes of `outage`.
const (
	PowerCut Mode = "power-cut"
	Deleted  Mode = "deleted"
	Drain    Mode = "drain"
)

// OutageQuery says which nodes are lost, and how.
type OutageQuery struct {
	Names    []string
	Selector labels.Selector
	Zones    []string
	Mode     Mode
	Timings  nodelifecycle.Timings
	// Serial drains the nodes one at a time, after adding Surge spare nodes.
	Serial bool
	Surge  int
	FailOn FailOn
}

func zoneOf(node *snapshot.Node) string {
	return cmp.Or(node.Labels[corev1.LabelTopologyZone], node.Labels[corev1.LabelFailureDomainBetaZone])
}

// pick returns the nodes that meet all of the query's conditions.
func (q *OutageQuery) pick(snap *snapshot.Snapshot) ([]*snapshot.Node, error) {
	for _, name := range q.Names {
		if _, err := lookup.Node(snap, name); err != nil {
			return nil, err
		}
	}
	if err := checkZonesExist(snap, q.Zones); err != nil {
		return nil, err
	}
	var picked []*snapshot.Node
	for _, node := range snap.Nodes {
		if q.matches(node) {
			picked = append(picked, node)
		}
	}
	if len(picked) == 0 {
		return nil, fmt.Errorf("no node matches; see '%s'", message.TargetOf(snap).ReadCommand("get", "nodes", "--show-labels"))
	}
	if q.Serial { // Named nodes are drained in the order given.
		slices.SortStableFunc(picked, func(a, b *snapshot.Node) int {
			return cmp.Compare(slices.Index(q.Names, a.Name), slices.Index(q.Names, b.Name))
		})
	}
	return picked, nil
}

func (q *OutageQuery) matches(node *snapshot.Node) bool {
	byName := q.Names == nil || slices.Contains(q.Names, node.Name)
	byLabels := q.Selector == nil || q.Selector.Matches(node.Labels)
	byZone := q.Zones == nil || slices.Contains(q.Zones, zoneOf(node))
	return byName && byLabels && byZone
}

func checkZonesExist(snap *snapshot.Snapshot, asked []string) error {
	zones := sets.New[string]()
	for _, node := range snap.Nodes {
		zones.Insert(zoneOf(node))
	}
	for _, zone := range asked {
		if !zones.Has(zone) {
			zones.Delete("")
			names := units.Names(sets.List(zones))
			return fmt.Errorf("no node is in zone %q; the zones are: %s", zone, cmp.Or(names, "none"))
		}
	}
	return nil
}
