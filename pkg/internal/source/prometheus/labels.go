package prometheus

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// labels are those that are read. A scrape that does not honour a target's labels puts exported_ before them.
type labels struct {
	Node              string `json:"node"`
	ExportedNode      string `json:"exported_node"`
	Hostname          string `json:"kubernetes_io_hostname"`
	Instance          string `json:"instance"`
	Namespace         string `json:"namespace"`
	ExportedNamespace string `json:"exported_namespace"`
	Pod               string `json:"pod"`
	ExportedPod       string `json:"exported_pod"`
	Container         string `json:"container"`
	ExportedContainer string `json:"exported_container"`
	UID               string `json:"uid"`
	Cgroup            string `json:"id"`

	Resource      string `json:"resource"`
	Phase         string `json:"phase"`
	Reason        string `json:"reason"`
	Condition     string `json:"condition"`
	Status        string `json:"status"`
	Signal        string `json:"eviction_signal"`
	PriorityClass string `json:"priority_class"`
	OwnerKind     string `json:"created_by_kind"`
	OwnerName     string `json:"created_by_name"`
	RestartPolicy string `json:"restart_policy"`
	Key           string `json:"key"`
	Value         string `json:"value"`
	Effect        string `json:"effect"`
}

// The labels by which rows are grouped. Whatever else tells two series apart, such as a replica or a job, makes them duplicates.

// byTarget is whatever may name the node that a kubelet or a node-exporter is on.
func byTarget(more ...string) []string {
	return slices.Concat([]string{"node", "kubernetes_io_hostname", "instance"}, more)
}

// byNode is the node that kube-state-metrics speaks of.
func byNode(more ...string) []string { return slices.Concat([]string{"node", "exported_node"}, more) }

func byName(more ...string) []string {
	return slices.Concat([]string{"namespace", "exported_namespace", "pod", "exported_pod"}, more)
}

func byPod(more ...string) []string { return append(byName("uid"), more...) }

func byContainer(more ...string) []string {
	return append(byPod("container", "exported_container"), more...)
}

func (l *labels) node() string { return cmp.Or(l.ExportedNode, l.Node) }

func (l *labels) container() string { return cmp.Or(l.ExportedContainer, l.Container) }

func (l *labels) ref() snapshot.Ref {
	return snapshot.Ref{Namespace: cmp.Or(l.ExportedNamespace, l.Namespace), Name: cmp.Or(l.ExportedPod, l.Pod)}
}

// podKey tells a pod from its namesakes, in a store that keeps UIDs.
type podKey struct {
	snapshot.Ref
	uid types.UID
}

func (l *labels) pod() podKey { return podKey{Ref: l.ref(), uid: types.UID(l.UID)} }

// podInCgroup finds a UID, or a static pod's hash, as either cgroup driver writes it.
var podInCgroup = regexp.MustCompile(`pod([0-9a-f_-]{32,36})(?:\.slice)?(/.*)?$`)

// cgroupUID returns the pod that a cgroup belongs to, if it says, and whether it is only a part of that pod.
func (l *labels) cgroupUID() (uid types.UID, part bool) {
	match := podInCgroup.FindStringSubmatch(l.Cgroup)
	if match == nil {
		return "", false
	}
	return types.UID(strings.ReplaceAll(match[1], "_", "-")), match[2] != ""
}

// newPod returns the pod that a row of kube_pod_info names.
func (l *labels) newPod() *snapshot.Pod {
	key := l.pod()
	pod := &snapshot.Pod{Namespace: key.Namespace, Name: key.Name, UID: key.uid, Node: l.node(), PriorityClass: l.PriorityClass}
	if l.OwnerKind != "<none>" { // As kube-state-metrics wrote no owner before 2.7.
		pod.Owner = snapshot.Owner{Kind: l.OwnerKind, Name: l.OwnerName}
	}
	pod.Static = pod.Owner.Kind == "Node"
	return pod
}
