//go:build cluster

package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
)

const (
	fateReplaced           = "Replaced"
	fateReplacementPending = "ReplacementPending"
	fateStuck              = "Stuck"
	fateStays              = "Stays"
	fateLost               = "Lost"

	deletionTolerance = 15 * time.Second
)

type fateAnswer struct {
	Metadata            metadata `json:"metadata"`
	Fate                string   `json:"fate"`
	DeletedAfterSeconds *float64 `json:"deletedAfterSeconds"`
	ReplacementNode     string   `json:"replacementNode"`
	BlocksDrain         string   `json:"blocksDrain"`
}

// TestOutage drains one node onto another, and then cuts the power of that other.
func TestOutage(t *testing.T) {
	if testing.Short() {
		t.Skip("boots two nodes")
	}
	lab := harness.StartLab(t, harness.Current)
	api := lab.ConnectAPI(t)
	drained := lab.BootNode(t, harness.NodeSpec{Name: "drained", MemoryMiB: 1024})
	// A guest has one CPU, so each node holds one of these and has no room for the other's.
	heavy := outagePod("heavy", 15)
	heavy.Spec.Containers[0].Resources.Requests[corev1.ResourceCPU] = resource.MustParse("600m")
	// The StatefulSet's pod goes first, so by the time the others are replaced it has had its chance.
	lab.Apply(t, statefulSetOf(outagePod("db", 5)), deploymentOf(outagePod("web", 20), 1), deploymentOf(heavy, 2),
		daemonSetOf(outagePod("agent", 0)), deploymentOf(outagePod("guarded", 10), 1), disruptionBudget("guarded", "guarded"))
	drained.Run(t, outagePod("bare-drained", 10))
	awaitReadyPods(t, api, 6)
	cut := lab.BootNode(t, harness.NodeSpec{Name: "cut", MemoryMiB: 1024})
	cut.Run(t, outagePod("bare-cut", 10))
	awaitReadyPods(t, api, 9)

	t.Run("drain", func(t *testing.T) {
		predicted := askOutage(t, lab, drained.Name, "--drain")
		outage := beginOutage(t, api, drained.Name)
		out := lab.TryKubectl(t, "drain", drained.Name, "--ignore-daemonsets", "--force", "--timeout", "20s")
		if out.ExitCode == 0 || !strings.Contains(out.Stderr, "disruption budget") {
			t.Errorf("no budget blocked the drain: %+v", out)
		}
		outage.check(t, predicted, map[string]string{"web": fateReplaced, "db": fateReplaced, "heavy": fateReplacementPending,
			"agent": fateStays, "guarded": fateStays, "bare-drained": fateLost})
		for _, pod := range predicted {
			// Bare and DaemonSet pods block only a drain without the flags given here.
			if pod.Fate == fateLost || strings.HasPrefix(pod.Metadata.Name, "agent-") {
				continue
			}
			blocked := strings.Contains(out.Stderr, fmt.Sprintf("error when evicting pods/%q", pod.Metadata.Name))
			if blocked != (pod.BlocksDrain != "") {
				t.Errorf("%s: blocksDrain is %q, but kubectl said:\n%s", pod.Metadata.Name, pod.BlocksDrain, out.Stderr)
			}
		}
	})

	lab.Kubectl(t, "uncordon", drained.Name)
	awaitReadyPods(t, api, 8)

	t.Run("power cut", func(t *testing.T) {
		predicted := askOutage(t, lab, cut.Name)
		outage := beginOutage(t, api, cut.Name)
		cut.PowerOff(t)
		outage.check(t, predicted, map[string]string{"web": fateReplaced, "db": fateStuck, "heavy": fateReplacementPending,
			"agent": fateStays, "bare-cut": fateLost})
	})
}

func askOutage(t *testing.T, lab *harness.Lab, args ...string) []fateAnswer {
	args = patiently(append([]string{"outage"}, args...)...)
	t.Log("\n" + lab.Headroom(t, args...).Stdout)
	return harness.HeadroomJSON[list[fateAnswer]](t, lab, args...).Items
}

// realOutage follows the pods of a node from the moment that it goes.
type realOutage struct {
	api    *harness.API
	node   string
	before []corev1.Pod
	// deletedAfter maps a pod's UID to the time.Duration until its deletion began.
	deletedAfter sync.Map
}

func beginOutage(t *testing.T, api *harness.API, node string) *realOutage {
	before, err := defaultPods(api)
	if err != nil {
		t.Fatal(err)
	}
	outage := &realOutage{api: api, node: node, before: before}
	go outage.timeDeletions(t.Context(), time.Now())
	return outage
}

func (o *realOutage) timeDeletions(ctx context.Context, start time.Time) {
	for ; ctx.Err() == nil; time.Sleep(time.Second / 2) {
		pods, err := defaultPods(o.api)
		if err != nil {
			continue
		}
		living := slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
		for _, pod := range o.before {
			if !holdsPod(living, pod) {
				o.deletedAfter.LoadOrStore(pod.UID, time.Since(start))
			}
		}
	}
}

// check waits for the fates that were staged, keyed by app, so that a wrong prediction cannot cut the wait short.
func (o *realOutage) check(t *testing.T, predicted []fateAnswer, staged map[string]string) {
	struck := slices.DeleteFunc(slices.Clone(o.before), func(pod corev1.Pod) bool { return pod.Spec.NodeName != o.node })
	if len(struck) != len(staged) || len(predicted) != len(staged) {
		t.Fatalf("%s had %d pods, not the %d staged, or not those predicted: %s", o.node, len(struck), len(staged), compactJSON(t, predicted))
	}
	var now []corev1.Pod
	harness.Await(t, "every pod of "+o.node+" to meet its fate", func() (err error) {
		if now, err = defaultPods(o.api); err != nil {
			return err
		}
		for _, pod := range struck {
			if fate, _ := o.fateOf(pod, now); fate != staged[pod.Labels["app"]] {
				return fmt.Errorf("the fate of %s is %q", pod.Name, fate)
			}
		}
		return nil
	})
	for _, pod := range struck {
		i := slices.IndexFunc(predicted, func(answer fateAnswer) bool { return answer.Metadata.key() == keyOf(&pod) })
		if i < 0 {
			t.Errorf("%s has no prediction", pod.Name)
			continue
		}
		fate, replacementNode := o.fateOf(pod, now)
		if predicted[i].Fate != fate || predicted[i].ReplacementNode != replacementNode {
			t.Errorf("%s: %s with replacement node %q, but predicted %s", pod.Name, fate, replacementNode, compactJSON(t, predicted[i]))
		}
		o.checkDeletion(t, pod, predicted[i])
	}
}

func (o *realOutage) checkDeletion(t *testing.T, pod corev1.Pod, predicted fateAnswer) {
	seen, deleted := o.deletedAfter.Load(pod.UID)
	if deleted != (predicted.DeletedAfterSeconds != nil) {
		t.Errorf("%s: deleted is %t, but predicted %s", pod.Name, deleted, compactJSON(t, predicted))
		return
	}
	if !deleted {
		return
	}
	actual, foretold := seen.(time.Duration), time.Duration(*predicted.DeletedAfterSeconds*float64(time.Second))
	t.Logf("%s: %s, deleted after %s, predicted %s", pod.Name, predicted.Fate, actual.Round(time.Second), foretold)
	if (actual - foretold).Abs() > deletionTolerance {
		t.Errorf("%s: the prediction is off by more than %s", pod.Name, deletionTolerance)
	}
}

// fateOf returns no fate while a replacement is on its way.
func (o *realOutage) fateOf(pod corev1.Pod, now []corev1.Pod) (fate, replacementNode string) {
	if _, deleted := o.deletedAfter.Load(pod.UID); !deleted {
		return fateStays, ""
	}
	for _, other := range now {
		if other.Labels["app"] != pod.Labels["app"] || holdsPod(o.before, other) {
			continue
		}
		switch {
		case isRunning(other):
			return fateReplaced, other.Spec.NodeName
		case unschedulableMessage(other) != "":
			return fateReplacementPending, ""
		default:
			return "", ""
		}
	}
	switch {
	case metav1.GetControllerOf(&pod) == nil:
		return fateLost, ""
	case holdsPod(now, pod):
		return fateStuck, ""
	default:
		return "", ""
	}
}

func holdsPod(pods []corev1.Pod, pod corev1.Pod) bool {
	return slices.ContainsFunc(pods, func(other corev1.Pod) bool { return other.UID == pod.UID })
}

func defaultPods(api *harness.API) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := api.Get(podsPath(metav1.NamespaceDefault), &pods)
	return pods.Items, err
}

func awaitReadyPods(t *testing.T, api *harness.API, want int) {
	t.Helper()
	harness.Await(t, fmt.Sprintf("%d ready pods", want), func() error {
		pods, err := defaultPods(api)
		ready := slices.DeleteFunc(pods, func(pod corev1.Pod) bool {
			return pod.DeletionTimestamp != nil || !slices.ContainsFunc(pod.Status.Conditions, func(condition corev1.PodCondition) bool {
				return condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
			})
		})
		if err == nil && len(ready) != want {
			return fmt.Errorf("%d are ready", len(ready))
		}
		return err
	})
}

// outagePod leaves an unreachable node after tolerationSeconds, or as Kubernetes sees fit if that is 0.
func outagePod(app string, tolerationSeconds int64) *corev1.Pod {
	pod := harness.Pod(app, idle("app", 16))
	pod.Labels = map[string]string{"app": app}
	pod.Spec.TerminationGracePeriodSeconds = new(int64(1))
	if tolerationSeconds > 0 {
		pod.Spec.Tolerations = []corev1.Toleration{{Key: corev1.TaintNodeUnreachable, Operator: corev1.TolerationOpExists,
			Effect: corev1.TaintEffectNoExecute, TolerationSeconds: &tolerationSeconds}}
	}
	return pod
}

func templateOf(pod *corev1.Pod) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels}, Spec: pod.Spec}
}

func deploymentOf(pod *corev1.Pod, replicas int32) *appsv1.Deployment {
	return &appsv1.Deployment{TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}, ObjectMeta: pod.ObjectMeta,
		Spec: appsv1.DeploymentSpec{Replicas: &replicas, Selector: selectApp(pod.Name), Template: templateOf(pod)}}
}

func statefulSetOf(pod *corev1.Pod) *appsv1.StatefulSet {
	return &appsv1.StatefulSet{TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "StatefulSet"}, ObjectMeta: pod.ObjectMeta,
		Spec: appsv1.StatefulSetSpec{ServiceName: pod.Name, Selector: selectApp(pod.Name), Template: templateOf(pod)}}
}

func daemonSetOf(pod *corev1.Pod) *appsv1.DaemonSet {
	return &appsv1.DaemonSet{TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "DaemonSet"}, ObjectMeta: pod.ObjectMeta,
		Spec: appsv1.DaemonSetSpec{Selector: selectApp(pod.Name), Template: templateOf(pod)}}
}
