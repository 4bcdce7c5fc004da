//go:build cluster

package cluster

import (
	"fmt"
	"math/rand/v2"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
)

// Overages are drawn this far from each other and from 0, so that a container's own
// overhead never decides the order.
const overageGapMiB = 12

// The sidecar pod is over its request by the rule up to 1.33 and within it by the later one, and the
// witness is over its request at a higher priority. So the two rules put them in opposite orders.
const (
	sidecarPod = "sidecar"
	witnessPod = "witness"
)

var priorities = map[string]int32{"low": -10, "high": 1000}

// member is a pod and what it was drawn to use and to be charged against.
type member struct {
	pod                  *corev1.Pod
	usageMiB, requestMiB int64
}

func (m member) overageMiB() int64 { return m.usageMiB - m.requestMiB }

// mix is a random set of pods for one node.
type mix struct {
	running     []member
	neverStarts *corev1.Pod
	static      member

	hasSidecars, sumsSidecars bool
}

func drawMix(seed uint64, kubernetes string) mix {
	atLeast := func(minor uint) bool { return version.MustParse(kubernetes).AtLeast(version.MajorMinor(1, minor)) }
	m := mix{hasSidecars: atLeast(29), sumsSidecars: atLeast(34)}
	d := dice{rand.New(rand.NewPCG(seed, 0))}

	kinds := []func() member{d.witness, d.bestEffort, d.burstable, d.guaranteed, d.bigInit, d.tmpfs}
	if m.hasSidecars {
		kinds = append(kinds, func() member { return d.sidecar(m.sumsSidecars) })
	}
	if atLeast(34) {
		kinds = append(kinds, d.podLevel)
	}
	extras := []func() member{d.bestEffort, d.burstable, d.twoContainers}
	for range 2 {
		kinds = append(kinds, extras[d.IntN(len(extras))])
	}
	for _, draw := range kinds {
		m.add(draw)
	}

	m.neverStarts = d.pod("never-starts", harness.Hog("app", 0, d.between(20, 80)))
	m.neverStarts.Spec.Containers[0].Image = "lab.test/absent:1"
	// With no request and this much use, it would be near the front if it were not exempt.
	usage := d.between(60, 120)
	m.static = member{pod: harness.Pod("static", harness.Hog("app", usage, 0)), usageMiB: usage}
	return m
}

// add redraws until the pod is clear of every tie.
func (m *mix) add(draw func() member) {
	near := func(a, b int64) bool { return max(a-b, b-a) < overageGapMiB }
	for {
		next := draw()
		tied := slices.ContainsFunc(m.running, func(other member) bool {
			return other.pod.Spec.PriorityClassName == next.pod.Spec.PriorityClassName && near(other.overageMiB(), next.overageMiB())
		})
		if tied || near(next.overageMiB(), 0) {
			continue
		}
		if slices.ContainsFunc(m.running, func(other member) bool { return other.pod.Name == next.pod.Name }) {
			next.pod.Name += fmt.Sprintf("-%d", len(m.running))
		}
		m.running = append(m.running, next)
		return
	}
}

// dice draws one pod of each kind.
type dice struct{ *rand.Rand }

func (d dice) between(low, high int64) int64 { return low + d.Int64N(high-low+1) }

func (d dice) oneOf(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d dice) pod(name string, containers ...corev1.Container) *corev1.Pod {
	pod := harness.Pod(name, containers...)
	pod.Spec.PriorityClassName = d.oneOf("low", "", "", "high")
	return pod
}

func (d dice) bestEffort() member {
	usage := d.between(15, 130)
	return member{d.pod("besteffort", harness.Hog("app", usage, 0)), usage, 0}
}

func (d dice) burstable() member {
	usage, request := d.between(15, 150), d.between(15, 150)
	return member{d.pod("burstable", harness.Hog("app", usage, request)), usage, request}
}

func (d dice) guaranteed() member {
	usage := d.between(15, 80)
	request := usage + d.between(24, 100)
	app := harness.Hog("app", usage, request)
	app.Resources.Requests[corev1.ResourceCPU] = resource.MustParse("500m")
	app.Resources.Limits = app.Resources.Requests
	return member{d.pod("guaranteed", app), usage, request}
}

func (d dice) twoContainers() member {
	first, second, request := d.between(15, 70), d.between(15, 70), d.between(15, 70)
	pod := d.pod("two-containers", harness.Hog("app", first, request), harness.Hog("helper", second, request))
	return member{pod, first + second, 2 * request}
}

func (d dice) witness() member {
	request := d.between(15, 60)
	usage := request + d.between(15, 90)
	pod := harness.Pod(witnessPod, harness.Hog("app", usage, request))
	pod.Spec.PriorityClassName = "high"
	return member{pod, usage, request}
}

// bigInit is over its container's request, and within the one that its init container sets.
func (d dice) bigInit() member {
	usage := d.between(40, 100)
	request := usage + d.between(15, 80)
	pod := d.pod("big-init", harness.Hog("app", usage, 20))
	pod.Spec.InitContainers = []corev1.Container{harness.Shell("init", "true", request)}
	return member{pod, usage, request}
}

// tmpfs has most of its memory in a volume that no running container is charged for.
func (d dice) tmpfs() member {
	const appMiB = 10
	files, request := d.between(50, 130), d.between(20, 40)
	pod := d.pod("tmpfs", harness.Hog("app", appMiB, request))
	pod.Spec.Volumes = []corev1.Volume{{
		Name:         "cache",
		VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory}},
	}}
	fill := harness.Shell("fill", fmt.Sprintf("dd if=/dev/zero of=/cache/data bs=1M count=%d", files), 0)
	fill.VolumeMounts = []corev1.VolumeMount{{Name: "cache", MountPath: "/cache"}}
	pod.Spec.InitContainers = []corev1.Container{fill}
	return member{pod, appMiB + files, request}
}

func (d dice) sidecar(summed bool) member {
	const proxyMiB = 20
	appRequest, proxyRequest := d.between(50, 90), d.between(50, 90)
	larger, sum := max(appRequest, proxyRequest), appRequest+proxyRequest
	usage := d.between(larger+overageGapMiB, sum-overageGapMiB)

	pod := harness.Pod(sidecarPod, harness.Hog("app", usage-proxyMiB, appRequest))
	pod.Spec.PriorityClassName = d.oneOf("low", "")
	proxy := harness.Hog("proxy", proxyMiB, proxyRequest)
	proxy.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
	pod.Spec.InitContainers = []corev1.Container{proxy}
	if summed {
		return member{pod, usage, sum}
	}
	return member{pod, usage, larger}
}

func (d dice) podLevel() member {
	usage, request := d.between(30, 120), d.between(30, 150)
	pod := d.pod("pod-level", harness.Hog("app", usage, 0))
	pod.Spec.Resources = &corev1.ResourceRequirements{Requests: harness.Memory(request)}
	return member{pod, usage, request}
}
