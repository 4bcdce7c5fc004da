//go:build cluster

package cluster

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
)

const (
	nodesPath   = "/api/v1/nodes"
	volumesPath = "/api/v1/persistentvolumes"
	claimsPath  = "/api/v1/namespaces/default/persistentvolumeclaims"
	budgetsPath = "/apis/policy/v1/namespaces/default/poddisruptionbudgets"
)

func podsPath(namespace string) string { return "/api/v1/namespaces/" + namespace + "/pods" }
func podPath(pod *corev1.Pod) string   { return podsPath(pod.Namespace) + "/" + pod.Name }

// schedulerStage is a control plane in which the test plays the kubelets and the controllers.
type schedulerStage struct {
	lab *harness.Lab
	api *harness.API
}

func startSchedulerStage(t *testing.T) schedulerStage {
	lab := harness.StartLab(t, harness.Current)
	// It would taint the silent nodes and recompute the budgets.
	lab.Stop(t, "controller-manager")
	patient := harness.PriorityClass(patientClass, 5000)
	patient.PreemptionPolicy = new(corev1.PreemptNever)
	objects := []any{patient, corev1.Namespace{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}, ObjectMeta: metav1.ObjectMeta{Name: otherNamespace}}}
	for name, value := range schedulingClasses {
		objects = append(objects, harness.PriorityClass(name, value))
	}
	lab.Apply(t, objects...)
	return schedulerStage{lab: lab, api: lab.ConnectAPI(t)}
}

// set creates all of a case but its incoming pod, and removes it when the test ends.
func (s schedulerStage) set(t *testing.T, c *schedulingCase) {
	t.Cleanup(func() { s.clear(t) })
	var writes errgroup.Group
	createWithStatus := func(collection, name string, object, status any) {
		writes.Go(func() error {
			return errors.Join(s.api.Create(collection, object), s.api.Merge(collection+"/"+name+"/status", "status", status))
		})
	}
	for _, budget := range c.Budgets {
		createWithStatus(budgetsPath, budget.Name, budget, budget.Status)
	}
	if c.Volume != nil {
		createWithStatus(volumesPath, c.Volume.Name, c.Volume, corev1.PersistentVolumeStatus{Phase: corev1.VolumeBound})
		createWithStatus(claimsPath, c.Claim.Name, c.Claim, c.Claim.Status)
	}
	for _, node := range c.Nodes {
		writes.Go(func() error {
			// Admission taints every new node as not ready.
			return errors.Join(s.api.Create(nodesPath, node),
				s.api.Merge(nodesPath+"/"+node.Name, "spec", map[string]any{"taints": node.Spec.Taints}))
		})
	}
	for _, pod := range c.Residents {
		createWithStatus(podsPath(pod.Namespace), pod.Name, pod, pod.Status)
	}
	if err := writes.Wait(); err != nil {
		t.Fatal(err)
	}
	s.awaitNodeCache(t, "marker-"+c.Incoming.Name)
}

// awaitNodeCache relies on a watch's order: a scheduler that has seen the marker go has seen every earlier change to a node.
func (s schedulerStage) awaitNodeCache(t *testing.T, marker string) {
	node := corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: marker}}
	if err := errors.Join(s.api.Create(nodesPath, node), s.api.ForceDelete(nodesPath+"/"+marker)); err != nil {
		t.Fatal(err)
	}
	s.awaitLog(t, `"Delete event for node" node="`+marker+`"`)
}

// awaitLog returns the scheduler's log once it holds the text.
func (s schedulerStage) awaitLog(t *testing.T, text string) (log string) {
	harness.AwaitBriefly(t, "the scheduler to log "+text, func() error {
		if log = s.lab.Log(t, "scheduler"); !strings.Contains(log, text) {
			return fmt.Errorf("its log ends with %s", log[max(0, len(log)-2000):])
		}
		return nil
	})
	return log
}

// clear leaves volumes and claims, whose finalizers no controller would remove. No other case names them.
func (s schedulerStage) clear(t *testing.T) {
	var deletions errgroup.Group
	for _, collection := range []string{podsPath(metav1.NamespaceDefault), podsPath(otherNamespace), budgetsPath, nodesPath} {
		deletions.Go(func() error { return s.api.ForceDelete(collection) })
	}
	if err := deletions.Wait(); err != nil {
		t.Fatal(err)
	}
}

// decision is what the real scheduler did with a pod.
type decision struct {
	Verdict string
	Node    string
	// FeasibleNodes counts the nodes that fitted without preemption.
	FeasibleNodes int
	// Victims holds sorted pod keys.
	Victims []string
	Refusal string
}

// schedule creates the pod and waits for the scheduler's first decision.
// Victims stay Terminating, as no kubelet ends them, so a preemptor gets no second decision.
func (s schedulerStage) schedule(t *testing.T, pod *corev1.Pod) decision {
	if err := s.api.Create(podsPath(pod.Namespace), pod); err != nil {
		t.Fatal(err)
	}
	var live corev1.Pod
	harness.AwaitBriefly(t, "the scheduler to decide", func() error {
		if err := s.api.Get(podPath(pod), &live); err != nil || live.Spec.NodeName != "" || unschedulableMessage(live) != "" {
			return err
		}
		return fmt.Errorf("its status is %+v", live.Status)
	})
	switch {
	case live.Spec.NodeName != "":
		return decision{Verdict: verdictFits, Node: live.Spec.NodeName, FeasibleNodes: s.feasibleNodes(t, pod)}
	case live.Status.NominatedNodeName != "":
		return decision{Verdict: verdictPreempts, Node: live.Status.NominatedNodeName, Victims: s.victims(t, pod)}
	default:
		// A nomination is written together with the refusal that it answers, so none will follow.
		return decision{Verdict: verdictPending, Refusal: unschedulableMessage(live)}
	}
}

func (s schedulerStage) feasibleNodes(t *testing.T, pod *corev1.Pod) int {
	bound := `"Successfully bound pod to node" pod="` + keyOf(pod) + `"`
	line := regexp.MustCompile(bound + `.* feasibleNodes=(\d+)`).FindStringSubmatch(s.awaitLog(t, bound))
	if line == nil {
		t.Fatalf("the scheduler logged no feasibleNodes for %s", pod.Name)
	}
	feasible, _ := strconv.Atoi(line[1]) // The pattern admits only digits.
	return feasible
}

func (s schedulerStage) victims(t *testing.T, pod *corev1.Pod) []string {
	preemptor := `preemptor="` + keyOf(pod) + `"`
	log := s.awaitLog(t, `"Async Preemption finished completely" `+preemptor)
	var keys []string
	for _, line := range regexp.MustCompile(preemptor+` victim="([^"]+)"`).FindAllStringSubmatch(log, -1) {
		keys = append(keys, line[1])
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func unschedulableMessage(pod corev1.Pod) string {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable {
			return condition.Message
		}
	}
	return ""
}
