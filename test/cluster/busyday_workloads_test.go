//go:build cluster

package cluster

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
)

const (
	busyNodeA = "ip-10-0-41-117.eu-west-1.compute.internal"
	busyNodeB = "ip-10-0-87-203.eu-west-1.compute.internal"

	// The workloads, as NAMESPACE/NAME.
	busyAgent       = "kube-system/node-agent"
	busySawtooth    = "shop/checkout"
	busyOverRequest = "search/catalog-index"
	busyDatabase    = "data/postgres"
	busySlowStart   = "shop/orders-jvm"
	busyPageCache   = "media/thumbnailer"
	busyCronJob     = "batch/sales-report"
	busySpreadLeak  = "shop/session-api"
	busyLimitedLeak = "payments/ledger"
	busyDiskFiller  = "batch/exporter"

	busyCronPeriod = 2 * time.Minute
)

var (
	// busyKinds has the kind of each workload, as kubectl takes it.
	busyKinds = map[string]string{
		busyAgent: "daemonset", busyDatabase: "statefulset", busyCronJob: "cronjob",
		busySawtooth: "deploy", busyOverRequest: "deploy", busySlowStart: "deploy", busyPageCache: "deploy",
		busySpreadLeak: "deploy", busyLimitedLeak: "deploy", busyDiskFiller: "deploy",
	}
	// busyLeaks is sorted.
	busyLeaks = []string{busyLimitedLeak, busySpreadLeak}
	// busyCauses has the workload that leaks fastest on each node. Node A has two replicas of the spread leak, and node B has one.
	busyCauses = map[string]string{busyNodeA: busySpreadLeak, busyNodeB: busyLimitedLeak}
)

// busyWorkloadOf returns the workload of a pod, or of a workload, that is named as NAMESPACE/NAME. It returns other names unchanged.
func busyWorkloadOf(key string) string {
	for workload := range busyKinds {
		if strings.HasPrefix(key, workload+"-") {
			return workload
		}
	}
	return key
}

// busyShapes holds what a seed decides. Each node has at least about 550Mi of headroom until the leaks start.
type busyShapes struct {
	// The sawtooth and the slow start take a step every 6 seconds, and the CronJob every 7 seconds.
	sawtoothSteps, sawtoothStepMiB   int
	slowStartSteps, slowStartStepMiB int
	cronStepMiB                      int
	overRequestMiB, databaseMiB      int
	cacheMiB                         int
	// The leaks take a step every 10 seconds, and the disk filler every 5 seconds.
	spreadLeakStepMiB, limitedLeakStepMiB, diskStepMiB int
}

func drawBusyShapes(seed uint64) busyShapes {
	random := rand.New(rand.NewPCG(seed, 25))
	between := func(low, high int) int { return low + random.IntN(high-low+1) }
	s := busyShapes{
		sawtoothSteps: between(11, 16), slowStartSteps: between(22, 30), cronStepMiB: between(35, 46),
		overRequestMiB: between(430, 520), databaseMiB: between(195, 240), cacheMiB: between(190, 250),
		spreadLeakStepMiB: between(8, 9), limitedLeakStepMiB: between(13, 15), diskStepMiB: between(55, 65),
	}
	s.sawtoothStepMiB = between(250, 320) / s.sawtoothSteps
	s.slowStartStepMiB = between(360, 430) / s.slowStartSteps
	return s
}

// objects returns everything but the disk filler.
func (s busyShapes) objects() (objects []any) {
	for _, name := range []string{"shop", "search", "data", "media", "batch", "payments"} {
		objects = append(objects, &corev1.Namespace{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}, ObjectMeta: metav1.ObjectMeta{Name: name},
		})
	}
	rise := func(steps, stepMiB, seconds int) string {
		return fmt.Sprintf("i=0; while [ $i -lt %d ]; do hog grow %d; sleep %d; i=$((i+1)); done", steps, stepMiB, seconds)
	}
	sawtooth := fmt.Sprintf("while :; do %s; hog grow -%d; done", rise(s.sawtoothSteps, s.sawtoothStepMiB, 6), s.sawtoothSteps*s.sawtoothStepMiB)
	reread := fmt.Sprintf("dd if=/dev/zero of=/scratch/blob bs=1M count=%d; while :; do dd if=/scratch/blob of=/dev/null bs=1M; sleep 30; done", s.cacheMiB)

	agent := busyPod{workload: busyAgent, holdMiB: 15, requestMiB: 32, limitMiB: 64}.template()
	database := busyPod{workload: busyDatabase, node: busyNodeA, holdMiB: s.databaseMiB, requestMiB: 192, limitMiB: 400}.template()
	job := busyPod{workload: busyCronJob, node: busyNodeB, holdMiB: 10, requestMiB: 32, script: rise(6, s.cronStepMiB, 7) + "; sleep 10; kill 1"}.template()
	job.Spec.RestartPolicy = corev1.RestartPolicyNever
	return append(objects,
		&appsv1.DaemonSet{
			TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "DaemonSet"}, ObjectMeta: busyMeta(busyAgent),
			Spec: appsv1.DaemonSetSpec{Selector: &metav1.LabelSelector{MatchLabels: agent.Labels}, Template: agent},
		},
		&appsv1.StatefulSet{
			TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "StatefulSet"}, ObjectMeta: busyMeta(busyDatabase),
			Spec: appsv1.StatefulSetSpec{Selector: &metav1.LabelSelector{MatchLabels: database.Labels}, Template: database, ServiceName: "postgres"},
		},
		&batchv1.CronJob{
			TypeMeta: metav1.TypeMeta{APIVersion: "batch/v1", Kind: "CronJob"}, ObjectMeta: busyMeta(busyCronJob),
			Spec: batchv1.CronJobSpec{
				Schedule: fmt.Sprintf("*/%.0f * * * *", busyCronPeriod.Minutes()), ConcurrencyPolicy: batchv1.ForbidConcurrent,
				JobTemplate: batchv1.JobTemplateSpec{Spec: batchv1.JobSpec{BackoffLimit: new(int32(1)), Template: job}},
			},
		},
		busyPod{workload: busySawtooth, node: busyNodeA, holdMiB: 100, requestMiB: 192, script: sawtooth}.deployment(),
		busyPod{workload: busyOverRequest, node: busyNodeA, holdMiB: s.overRequestMiB, requestMiB: 64}.deployment(),
		busyPod{workload: busySlowStart, node: busyNodeB, holdMiB: 60, requestMiB: 256, script: rise(s.slowStartSteps, s.slowStartStepMiB, 6)}.deployment(),
		busyPod{workload: busyPageCache, node: busyNodeB, holdMiB: 30, requestMiB: 64, script: reread, hasScratch: true}.deployment(),
		busyPod{workload: busyLimitedLeak, node: busyNodeB, holdMiB: 100, requestMiB: 128, limitMiB: 1536, script: leakOnFlag("limited")}.deployment(),
		spreadOverBusyNodes(busyPod{workload: busySpreadLeak, holdMiB: 40, requestMiB: 64, script: leakOnFlag("spread")}.deployment()),
	)
}

func (s busyShapes) diskFiller() *appsv1.Deployment {
	fill := fmt.Sprintf("i=0; while :; do dd if=/dev/zero of=/scratch/part$i bs=1M count=%d; sleep 5; i=$((i+1)); done", s.diskStepMiB)
	return busyPod{workload: busyDiskFiller, node: busyNodeA, holdMiB: 10, requestMiB: 64, script: fill, hasScratch: true}.deployment()
}

// leakOnFlag returns a script that leaks, every 10 seconds, as many MiB as a file on the node says.
func leakOnFlag(file string) string {
	return fmt.Sprintf("while :; do if [ -s /flags/%[1]s ]; then read n </flags/%[1]s; hog grow $n; fi; sleep 10; done", file)
}

// spreadOverBusyNodes puts two replicas of each revision on node A, and one on node B.
func spreadOverBusyNodes(deployment *appsv1.Deployment) *appsv1.Deployment {
	deployment.Spec.Replicas = new(int32(3))
	spec := &deployment.Spec.Template.Spec
	spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
		MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.DoNotSchedule,
		LabelSelector: deployment.Spec.Selector, MatchLabelKeys: []string{appsv1.DefaultDeploymentUniqueLabelKey},
	}}
	onA := corev1.NodeSelectorRequirement{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{busyNodeA}}
	spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
		PreferredDuringSchedulingIgnoredDuringExecution: []corev1.PreferredSchedulingTerm{
			{Weight: 100, Preference: corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{onA}}},
		},
	}}
	return deployment
}

// busyPod describes the pods of one workload. The script runs beside the hog, and changes what the hog holds.
type busyPod struct {
	workload, node, script string
	holdMiB                int
	requestMiB, limitMiB   int64
	hasScratch             bool
}

func busyMeta(workload string) metav1.ObjectMeta {
	namespace, name, _ := strings.Cut(workload, "/")
	return metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{"app.kubernetes.io/name": name}}
}

func (p busyPod) template() corev1.PodTemplateSpec {
	script := fmt.Sprint("exec hog ", p.holdMiB)
	if p.script != "" {
		script = fmt.Sprintf("(sleep 4; %s) 2>/dev/null & %s", p.script, script)
	}
	container := harness.Shell("app", script, p.requestMiB)
	if p.limitMiB > 0 {
		container.Resources.Limits = harness.Memory(p.limitMiB)
	}
	spec := corev1.PodSpec{TerminationGracePeriodSeconds: new(int64(5))}
	mount := func(name string, source corev1.VolumeSource) {
		spec.Volumes = append(spec.Volumes, corev1.Volume{Name: name, VolumeSource: source})
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: "/" + name})
	}
	if p.workload == busyAgent || strings.Contains(p.script, "/flags") {
		mount("flags", corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/var/flags", Type: new(corev1.HostPathDirectoryOrCreate)}})
	}
	if p.hasScratch {
		mount("scratch", corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	}
	if p.node != "" {
		spec.NodeSelector = map[string]string{corev1.LabelHostname: p.node}
	}
	spec.Containers = []corev1.Container{container}
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: busyMeta(p.workload).Labels}, Spec: spec}
}

func (p busyPod) deployment() *appsv1.Deployment {
	template := p.template()
	return &appsv1.Deployment{
		TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}, ObjectMeta: busyMeta(p.workload),
		Spec: appsv1.DeploymentSpec{Selector: &metav1.LabelSelector{MatchLabels: template.Labels}, Template: template},
	}
}
