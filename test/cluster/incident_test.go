//go:build cluster

package cluster

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
)

const leakerName = "indexer"

// incident is some Deployments on two nodes, most of them over their requests, and one that leaks when it is told to.
type incident struct {
	lab         *harness.Lab
	nodes       []*harness.Node
	namespace   string
	deployments []*appsv1.Deployment
	// toTheEnd lets the leak run until the leaker is evicted too. Otherwise it pauses at the first eviction.
	toTheEnd bool
	// withHistory gives the plan a Prometheus, and makes the leak slow enough for that to show it.
	withHistory bool
	// postponed marks the workloads whose change the plan had no room for.
	postponed map[string]bool
}

func drawIncident(seed uint64, nodes []*harness.Node) *incident {
	random := rand.New(rand.NewPCG(seed, 2))
	between := func(least, most int64) int64 { return least + random.Int64N(most-least+1) }
	in := &incident{lab: nodes[0].Lab, nodes: nodes, namespace: fmt.Sprint("shop-", seed), toTheEnd: seed%2 == 0}

	proxy := harness.Hog("proxy", between(20, 40), 16)
	proxy.Resources.Limits = harness.Memory(48)
	checkout := in.add("checkout", 2, harness.Hog("app", between(110, 170), between(40, 80)))
	if random.IntN(2) == 0 {
		proxy.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		checkout.InitContainers = []corev1.Container{proxy}
	} else {
		checkout.Containers = append(checkout.Containers, proxy)
	}
	// One replica is beside the leaker, and goes before it.
	checkout.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
		MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.ScheduleAnyway,
		LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "checkout"}},
	}}
	// Its replacement then waits for the room that the leak holds, so no limit above the leak fits.
	if seed%4 == 3 {
		checkout.TopologySpreadConstraints[0].WhenUnsatisfiable = corev1.DoNotSchedule
	}

	held := between(60, 110)
	cart := harness.Hog("app", held, between(0, 1)*32)
	if len(cart.Resources.Requests) > 0 {
		cart.Resources.Limits = harness.Memory(held + between(12, 40))
	}
	in.add("cart", 1, cart)
	in.add("db", 1, harness.Hog("app", between(80, 140), 192))

	leaker := in.add(leakerName, 1, harness.Hog("app", 30, between(48, 128)))
	leaker.PriorityClassName = "important"
	leaker.NodeSelector = map[string]string{corev1.LabelHostname: nodes[0].Name}
	return in
}

func (in *incident) add(name string, replicas int32, container corev1.Container) *corev1.PodSpec {
	labels := map[string]string{"app": name}
	deployment := &appsv1.Deployment{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: in.namespace},
	}
	deployment.Spec.Replicas = &replicas
	deployment.Spec.Selector = &metav1.LabelSelector{MatchLabels: labels}
	deployment.Spec.Template.Labels = labels
	deployment.Spec.Template.Spec.Containers = []corev1.Container{container}
	in.deployments = append(in.deployments, deployment)
	return &deployment.Spec.Template.Spec
}

func (in *incident) start(t *testing.T) {
	in.lab.Kubectl(t, "create", "namespace", in.namespace)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(in.lab.Kubectl(t, "get", "pods,events", "-n", in.namespace, "-o", "wide"))
		}
		in.lab.Kubectl(t, "delete", "deployments,pods,events", "--all", "-n", in.namespace)
	})
	for _, deployment := range in.deployments {
		in.lab.Apply(t, deployment)
	}
	in.awaitRest(t)
}

// livePods leaves out those that have ended.
func (in *incident) livePods() (pods []*corev1.Pod, _ error) {
	list, err := harness.Get[corev1.PodList](in.lab, "/api/v1/namespaces/"+in.namespace+"/pods")
	for i := range list.Items {
		if phase := list.Items[i].Status.Phase; phase != corev1.PodFailed && phase != corev1.PodSucceeded {
			pods = append(pods, &list.Items[i])
		}
	}
	return pods, err
}

// awaitRest returns the pods once every rollout is over, and the kubelets' figures show what each holds.
func (in *incident) awaitRest(t *testing.T) (pods []*corev1.Pod) {
	// A pod may be evicted and replaced during the wait, so each try lists the pods again.
	harness.Await(t, "the rollouts to end and the kubelets to measure the pods at rest", func() (err error) {
		if pods, err = in.rolledOutPods(); err != nil {
			return err
		}
		for _, node := range in.nodes {
			if err := measuresAtRest(node, pods); err != nil {
				return err
			}
		}
		return nil
	})
	return pods
}

// rolledOutPods returns the live pods, or an error while a rollout is under way.
func (in *incident) rolledOutPods() ([]*corev1.Pod, error) {
	list, err := harness.Get[appsv1.DeploymentList](in.lab, "/apis/apps/v1/namespaces/"+in.namespace+"/deployments")
	if err != nil {
		return nil, err
	}
	var wanted int
	for _, d := range list.Items {
		replicas, status := *d.Spec.Replicas, d.Status
		wanted += int(replicas)
		if status.ObservedGeneration != d.Generation || status.UpdatedReplicas != replicas || status.ReadyReplicas != replicas {
			return nil, fmt.Errorf("%s has %+v", d.Name, status)
		}
	}
	pods, err := in.livePods()
	if err == nil && len(pods) != wanted {
		err = fmt.Errorf("there are %d pods, not %d", len(pods), wanted)
	}
	return pods, err
}

func measuresAtRest(node *harness.Node, pods []*corev1.Pod) error {
	memory, err := node.Memory()
	if err != nil {
		return err
	}
	var total int64
	for _, pod := range pods {
		if pod.Spec.NodeName != node.Name {
			continue
		}
		var held int64
		for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			mib, _ := strconv.ParseInt(container.Command[1], 10, 64) // harness.Hog wrote it.
			held += mib
		}
		got := memory.Pods[keyOf(pod)].WorkingSetBytes
		// A plan from one sample leaves the leaker as large as it has grown.
		if !isAbout(got, held) && (pod.Labels["app"] != leakerName || got < held*harness.MiB) {
			return fmt.Errorf("%s uses %.1fMi, not %dMi", pod.Name, mebibytes(got), held)
		}
		total += got
	}
	if all := memory.Signals[harness.PodsSignal].WorkingSetBytes; max(all-total, total-all) > tolerance {
		return fmt.Errorf("the pods of %s use %.1fMi together, not %.1fMi", node.Name, mebibytes(all), mebibytes(total))
	}
	return nil
}

// evicted returns the pods that the kubelets have evicted, in every incident so far.
func (in *incident) evicted(t *testing.T) (keys []string) {
	for _, node := range in.nodes {
		evicted, err := node.Evicted()
		if err != nil {
			t.Fatal(err)
		}
		keys = append(keys, evicted...)
	}
	return keys
}

// grow has the leaker take more, and reports whether it lived to.
func (in *incident) grow(t *testing.T, leaker *corev1.Pod, mib int64) bool {
	return in.lab.TryKubectl(t, "exec", "-n", in.namespace, leaker.Name, "--", "hog", "grow", strconv.FormatInt(mib, 10)).ExitCode == 0
}

// leak is grow at the pace of the incident. With history the leaker first rests, and then grows for four minutes.
func (in *incident) leak(t *testing.T, leaker *corev1.Pod, mib int64) bool {
	if !in.withHistory {
		return in.grow(t, leaker, mib)
	}
	const steps, rest, pause = 24, 330 * time.Second, 10 * time.Second
	time.Sleep(rest)
	for step := range int64(steps) {
		time.Sleep(pause)
		if !in.grow(t, leaker, mib*(step+1)/steps-mib*step/steps) {
			return false
		}
	}
	return true
}

func (in *incident) planArgs() []string {
	if in.withHistory {
		return patiently("plan", "-n", in.namespace, "--prometheus", "auto")
	}
	return patiently("plan", "-n", in.namespace)
}

// awaitSamples returns the distance from the first node's threshold, once its kubelet has had some cycles to act on a fresh sample.
func (in *incident) awaitSamples(t *testing.T, cycles int) int64 {
	distances := (&stage{node: in.nodes[0], limitedBy: harness.PodsSignal}).awaitSamples(t, cycles)
	return distances[len(distances)-1]
}

func leakerIn(pods []*corev1.Pod) *corev1.Pod {
	return pods[slices.IndexFunc(pods, func(pod *corev1.Pod) bool { return pod.Labels["app"] == leakerName })]
}
