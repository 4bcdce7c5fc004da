//go:build cluster

package cluster

import (
	"fmt"
	"math/rand/v2"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
)

const (
	widgets        = corev1.ResourceName("lab.test/widget")
	otherNamespace = "other"
)

var (
	schedulingClasses    = map[string]int32{"scavenger": -10, "batch": 100, "service": 1000, "urgent": 10000}
	schedulingNamespaces = []string{metav1.NamespaceDefault, otherNamespace}
)

// patientClass outranks every resident, but never preempts.
const patientClass = "patient"

// schedulingCase is a small cluster and one pod that arrives in it.
type schedulingCase struct {
	Features  []string
	Nodes     []*corev1.Node
	Residents []*corev1.Pod
	Budgets   []*policyv1.PodDisruptionBudget `json:",omitempty"`
	Volume    *corev1.PersistentVolume        `json:",omitempty"`
	Claim     *corev1.PersistentVolumeClaim   `json:",omitempty"`
	Incoming  *corev1.Pod
}

// drawSchedulingCase puts the seed in every name, so that the scheduler's log can be searched by case.
func drawSchedulingCase(seed uint64) *schedulingCase {
	d := dice{rand.New(rand.NewPCG(seed, 0))}
	c := &schedulingCase{Incoming: d.appPod(fmt.Sprintf("incoming-%d", seed))}
	c.Incoming.Spec.PriorityClassName = d.oneOf("", "batch", "service", "service", "urgent", "urgent")
	for i := range d.between(2, 5) {
		node := d.fakeNode(fmt.Sprintf("node-%d-%d", seed, i))
		c.Nodes = append(c.Nodes, node)
		// Start times differ within a node, where the scheduler's sort is unstable, but can tie between nodes.
		for j, age := range d.Perm(4)[:d.between(1, 4)] {
			c.Residents = append(c.Residents, d.resident(fmt.Sprintf("pod-%d-%d-%d", seed, i, j), node.Name, age))
		}
	}
	for i, feature := range schedulingFeatures {
		// Consecutive seeds take the features in turn, so that even a short run has them all.
		if uint64(i) == seed%uint64(len(schedulingFeatures)) || d.percent(feature.percent) {
			c.Features = append(c.Features, feature.name)
			feature.add(d, c)
		}
	}
	return c
}

var schedulingFeatures = []struct {
	name    string
	percent int
	add     func(dice, *schedulingCase)
}{
	{"cpu", 35, func(d dice, c *schedulingCase) { d.crowd(c, corev1.ResourceCPU, "%d00m") }},
	{"memory", 35, func(d dice, c *schedulingCase) { d.crowd(c, corev1.ResourceMemory, "%dGi") }},
	{"extended resource", 8, func(d dice, c *schedulingCase) { d.crowd(c, widgets, "%d") }},
	{"pod count", 8, dice.limitPodCount},
	{"taints", 12, dice.addTaints},
	{"cordons", 10, dice.addCordons},
	{"nodeSelector", 8, dice.addNodeSelector},
	{"node affinity", 8, dice.addNodeAffinity},
	{"host ports", 8, dice.addHostPorts},
	{"pod affinity", 8, dice.addPodAffinity},
	{"anti-affinity", 10, dice.addAntiAffinity},
	{"residents' anti-affinity", 10, dice.addResidentsAntiAffinity},
	{"topology spread", 12, dice.addSpread},
	{"bound volume", 5, dice.addBoundVolume},
	{"preemptionPolicy Never", 4, func(_ dice, c *schedulingCase) { c.Incoming.Spec.PriorityClassName = patientClass }},
	{"budgets", 40, dice.addBudgets},
}

func (d dice) percent(chance int) bool { return d.IntN(100) < chance }
func (d dice) app() string             { return d.oneOf("web", "db", "cache") }
func (d dice) zone() string            { return d.oneOf("a", "b", "c") }
func (d dice) topologyKey() string     { return d.oneOf(corev1.LabelHostname, corev1.LabelTopologyZone) }

// fakeNode has no address, so the API server refuses calls to its kubelet at once.
func (d dice) fakeNode(name string) *corev1.Node {
	labels := map[string]string{corev1.LabelHostname: name, "disk": d.oneOf("ssd", "hdd"), "generation": d.oneOf("1", "2", "3")}
	if d.percent(90) {
		labels[corev1.LabelTopologyZone] = d.zone()
	}
	room := corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse(d.oneOf("2", "4", "8")),
		corev1.ResourceMemory: resource.MustParse(d.oneOf("4Gi", "8Gi", "16Gi")),
		corev1.ResourcePods:   resource.MustParse("110"),
	}
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels},
		Status: corev1.NodeStatus{Capacity: room, Allocatable: room,
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}},
	}
}

func (d dice) appPod(name string) *corev1.Pod {
	container := idle("app", 128*d.between(1, 4))
	container.Resources.Requests[corev1.ResourceCPU] = resource.MustParse(d.oneOf("0", "100m", "250m"))
	pod := harness.Pod(name, container)
	pod.Labels = map[string]string{"app": d.app()}
	return pod
}

func (d dice) resident(name, node string, ageHours int) *corev1.Pod {
	pod := d.appPod(name)
	pod.Spec.NodeName = node
	pod.Spec.PriorityClassName = d.oneOf("scavenger", "", "", "", "batch", "service")
	if d.percent(15) {
		pod.Namespace = otherNamespace
	}
	started := metav1.Date(2024, time.January, 1, 12-ageHours, 0, 0, 0, time.UTC)
	pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, StartTime: &started,
		Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}
	if d.percent(5) {
		pod.Status.Phase, pod.Status.Conditions = corev1.PodSucceeded, nil
	}
	return pod
}

// crowd leaves each node about as much of a resource as the incoming pod asks for, or less.
func (d dice) crowd(c *schedulingCase, name corev1.ResourceName, unit string) {
	amount := func(units int64) resource.Quantity { return resource.MustParse(fmt.Sprintf(unit, units)) }
	request := func(pod *corev1.Pod, units int64) {
		resources := &pod.Spec.Containers[0].Resources
		resources.Requests[name] = amount(units)
		if name == widgets {
			resources.Limits = corev1.ResourceList{name: amount(units)}
		}
	}
	taken := map[string]int64{}
	for _, pod := range c.Residents {
		units := d.between(1, 3)
		request(pod, units)
		taken[pod.Spec.NodeName] += units
	}
	for _, node := range c.Nodes {
		node.Status.Allocatable[name] = amount(taken[node.Name] + d.between(0, 3))
	}
	request(c.Incoming, d.between(2, 5))
}

func (d dice) limitPodCount(c *schedulingCase) {
	counts := map[string]int64{}
	for _, pod := range c.Residents {
		counts[pod.Spec.NodeName]++
	}
	for _, node := range c.Nodes {
		if d.percent(25) {
			counts[node.Name]++
		}
		node.Status.Allocatable[corev1.ResourcePods] = *resource.NewQuantity(counts[node.Name], resource.DecimalSI)
	}
}

func (d dice) addTaints(c *schedulingCase) {
	effect := func() corev1.TaintEffect {
		return corev1.TaintEffect(d.oneOf("NoSchedule", "NoExecute", "PreferNoSchedule"))
	}
	for _, node := range c.Nodes {
		if d.percent(60) {
			node.Spec.Taints = []corev1.Taint{{Key: "team", Value: d.oneOf("red", "blue"), Effect: effect()}}
		}
	}
	tolerations := [][]corev1.Toleration{
		nil,
		{{Key: "team", Value: "red"}},
		{{Key: "team", Operator: corev1.TolerationOpExists, Effect: effect()}},
		{{Operator: corev1.TolerationOpExists}},
	}
	c.Incoming.Spec.Tolerations = tolerations[d.IntN(len(tolerations))]
}

func (d dice) addCordons(c *schedulingCase) {
	for _, node := range c.Nodes {
		node.Spec.Unschedulable = d.percent(45)
	}
	if d.percent(20) {
		c.Incoming.Spec.Tolerations = append(c.Incoming.Spec.Tolerations,
			corev1.Toleration{Key: corev1.TaintNodeUnschedulable, Operator: corev1.TolerationOpExists})
	}
}

func (d dice) addNodeSelector(c *schedulingCase) {
	c.Incoming.Spec.NodeSelector = map[string]string{"disk": d.oneOf("ssd", "hdd")}
}

func (d dice) nodeTerm() corev1.NodeSelectorTerm {
	requirements := []corev1.NodeSelectorRequirement{
		{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn, Values: []string{d.zone(), d.zone()}},
		{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpNotIn, Values: []string{d.zone()}},
		{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpExists},
		{Key: "generation", Operator: corev1.NodeSelectorOpGt, Values: []string{"1"}},
		{Key: "generation", Operator: corev1.NodeSelectorOpLt, Values: []string{"3"}},
	}
	var term corev1.NodeSelectorTerm
	for _, i := range d.Perm(len(requirements))[:d.between(1, 2)] {
		term.MatchExpressions = append(term.MatchExpressions, requirements[i])
	}
	return term
}

func (d dice) addNodeAffinity(c *schedulingCase) {
	required := &corev1.NodeSelector{}
	for range d.between(1, 2) {
		required.NodeSelectorTerms = append(required.NodeSelectorTerms, d.nodeTerm())
	}
	affinityOf(c.Incoming).NodeAffinity = &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required}
}

func (d dice) addHostPorts(c *schedulingCase) {
	listen := func(pod *corev1.Pod) {
		pod.Spec.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: 80, HostPort: 8080,
			Protocol: corev1.Protocol(d.oneOf("TCP", "TCP", "TCP", "UDP")), HostIP: d.oneOf("", "", "127.0.0.1", "127.0.0.2")}}
	}
	listen(c.Incoming)
	// No kubelet admits two pods on one port, and the scheduler would count it free once either had gone.
	listening := map[string]bool{}
	for _, pod := range c.Residents {
		if d.percent(60) && !listening[pod.Spec.NodeName] {
			listening[pod.Spec.NodeName] = true
			listen(pod)
		}
	}
}

func (d dice) podTerms(app string) []corev1.PodAffinityTerm {
	term := corev1.PodAffinityTerm{LabelSelector: selectApp(app), TopologyKey: d.topologyKey()}
	switch d.IntN(5) {
	case 0:
		term.Namespaces = schedulingNamespaces
	case 1:
		term.NamespaceSelector = &metav1.LabelSelector{}
	}
	return []corev1.PodAffinityTerm{term}
}

func (d dice) addPodAffinity(c *schedulingCase) {
	affinityOf(c.Incoming).PodAffinity = &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: d.podTerms(d.app())}
}

func (d dice) repel(pod *corev1.Pod, app string) {
	affinityOf(pod).PodAntiAffinity = &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: d.podTerms(app)}
}

func (d dice) addAntiAffinity(c *schedulingCase) { d.repel(c.Incoming, d.app()) }

func (d dice) addResidentsAntiAffinity(c *schedulingCase) {
	for _, pod := range c.Residents {
		if d.percent(40) {
			d.repel(pod, d.oneOf(c.Incoming.Labels["app"], d.app()))
		}
	}
}

func (d dice) addSpread(c *schedulingCase) {
	policy := func() *corev1.NodeInclusionPolicy { return new(corev1.NodeInclusionPolicy(d.oneOf("Honor", "Ignore"))) }
	app := c.Incoming.Labels["app"]
	constraint := corev1.TopologySpreadConstraint{MaxSkew: 1, TopologyKey: d.topologyKey(),
		WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: selectApp(d.oneOf(app, app, d.app()))}
	if d.percent(25) {
		constraint.MaxSkew = 2
	}
	if d.percent(25) {
		constraint.MinDomains = new(int32(d.between(2, 4)))
	}
	if d.percent(40) {
		constraint.NodeAffinityPolicy, constraint.NodeTaintsPolicy = policy(), policy()
	}
	c.Incoming.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{constraint}
}

func (d dice) addBoundVolume(c *schedulingCase) {
	name := c.Incoming.Name
	size := corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}
	modes := []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	c.Volume = &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.PersistentVolumeSpec{
		Capacity: size, AccessModes: modes,
		ClaimRef:               &corev1.ObjectReference{Namespace: c.Incoming.Namespace, Name: name},
		PersistentVolumeSource: corev1.PersistentVolumeSource{Local: &corev1.LocalVolumeSource{Path: "/data"}},
		NodeAffinity:           &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{d.nodeTerm()}}},
	}}
	c.Claim = &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{"pv.kubernetes.io/bind-completed": "yes"}},
		Spec:       corev1.PersistentVolumeClaimSpec{VolumeName: name, AccessModes: modes, Resources: corev1.VolumeResourceRequirements{Requests: size}},
		Status:     corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimBound},
	}
	c.Incoming.Spec.Volumes = []corev1.Volume{{Name: "data",
		VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}}}}
}

func (d dice) addBudgets(c *schedulingCase) {
	for i := range d.between(1, 3) {
		budget := disruptionBudget(fmt.Sprintf("budget-%d", i), d.app())
		if d.percent(10) {
			budget.Spec.Selector = &metav1.LabelSelector{}
		}
		budget.Status = policyv1.PodDisruptionBudgetStatus{ObservedGeneration: 1, DisruptionsAllowed: int32(d.between(0, 1))}
		c.Budgets = append(c.Budgets, budget)
	}
}

func disruptionBudget(name, app string) *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{
		TypeMeta:   metav1.TypeMeta{APIVersion: "policy/v1", Kind: "PodDisruptionBudget"},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       policyv1.PodDisruptionBudgetSpec{Selector: selectApp(app), MinAvailable: new(intstr.FromInt32(1))},
	}
}

func selectApp(app string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
}

func affinityOf(pod *corev1.Pod) *corev1.Affinity {
	if pod.Spec.Affinity == nil {
		pod.Spec.Affinity = &corev1.Affinity{}
	}
	return pod.Spec.Affinity
}
