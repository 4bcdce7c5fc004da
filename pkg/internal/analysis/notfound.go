package analysis

import (
	"errors"
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

var errNoNodeAccess = errors.New("you may not read nodes; ask for 'get' and 'list' on nodes, or try 'kubectl headroom pods -n NAMESPACE'")

func nodeNotFound(snap *snapshot.Snapshot, name string) error {
	if snap.Failure(snapshot.ReadNodes) != nil {
		return errNoNodeAccess
	}
	names := make([]string, len(snap.Nodes))
	for i, node := range snap.Nodes {
		names[i] = node.Name
	}
	if meant := closest(name, names); meant != "" {
		return fmt.Errorf("node %q not found; did you mean %q?", name, meant)
	}
	return fmt.Errorf("node %q not found; 'kubectl headroom nodes' lists them", name)
}

func podNotFound(snap *snapshot.Snapshot, namespace, name string) error {
	missing := fmt.Sprintf("pod %q not found in namespace %s", name, namespace)
	var names []string
	for _, pod := range snap.Pods {
		if pod.Namespace == namespace {
			names = append(names, pod.Name)
		} else if pod.Name == name {
			return fmt.Errorf("%s; did you mean -n %s?", missing, pod.Namespace)
		}
	}
	if meant := closest(name, names); meant != "" {
		return fmt.Errorf("%s; did you mean %q?", missing, meant)
	}
	return fmt.Errorf("%s; choose another with -n, or list them all with 'kubectl headroom pods -A'", missing)
}

func workloadNotFound(snap *snapshot.Snapshot, query snapshot.PodQuery) error {
	missing := fmt.Sprintf("%s %q has no pods", query.Workload.Kind, query.Workload.Name)
	if query.Namespace != "" {
		missing += " in namespace " + query.Namespace
	}
	var names []string
	for _, pod := range snap.Pods {
		switch owner := pod.Workload(); {
		case owner == query.Workload:
			return fmt.Errorf("%s; did you mean -n %s?", missing, pod.Namespace)
		case owner.Kind == query.Workload.Kind && (query.Namespace == "" || pod.Namespace == query.Namespace):
			names = append(names, owner.Name)
		}
	}
	if meant := closest(query.Workload.Name, names); meant != "" {
		return fmt.Errorf("%s; did you mean %q?", missing, meant)
	}
	return fmt.Errorf("%s; check the name, the namespace (-n) and that it is not scaled to zero", missing)
}

// closest returns the name that was most likely meant, or "". People mistype names, and also
// leave off their generated ends.
func closest(typed string, names []string) string {
	best, bestCost := "", 2*max(len(typed)/3, 1)+2
	for _, name := range names {
		cost := 2 * levenshtein.ComputeDistance(typed, name)
		if len(name) > len(typed) && len(typed) >= 2 {
			cost = min(cost, 2*levenshtein.ComputeDistance(typed, name[:len(typed)])+1)
		}
		if len(typed) >= 4 && strings.Contains(name, typed) {
			cost = min(cost, 3)
		}
		if cost < bestCost {
			best, bestCost = name, cost
		}
	}
	return best
}
