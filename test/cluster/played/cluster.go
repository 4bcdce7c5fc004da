//go:build cluster

// Package played runs scenarios on a real API server, scheduler and controller manager, and plays the kubelets itself.
package played

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
)

const (
	namespace = metav1.NamespaceDefault
	// gracePeriod is short so that a power cut is soon noticed, and still several leases long.
	gracePeriod = 12 * time.Second
	// patience is generous because it only matters when something is broken.
	patience     = 3 * time.Minute
	pollInterval = 10 * time.Millisecond
)

// Cluster is a control plane on which one scenario is played at a time.
type Cluster struct {
	Lab *harness.Lab

	ctx    context.Context
	api    *harness.API
	client kubernetes.Interface
	// reporting keeps the reports of the disks in use in order.
	reporting sync.Mutex

	// mu guards all that follows.
	mu sync.Mutex
	objects
	// failure is the first error in the background. The next wait reports it.
	failure    error
	lastChange time.Time
	podChanges int

	powered map[string]bool
	workers map[types.UID]*worker
	// staging is set while the scene is built, and story from the act on.
	staging *staging
	story   *story
	// held names a pod that does not finish terminating until the act.
	held string
	gate gate
}

// objects holds what the watches have seen, by name.
type objects struct {
	nodes        map[string]*corev1.Node
	pods         map[string]*corev1.Pod
	volumes      map[string]*corev1.PersistentVolume
	claims       map[string]*corev1.PersistentVolumeClaim
	attachments  map[string]*storagev1.VolumeAttachment
	quotas       map[string]*corev1.ResourceQuota
	budgets      map[string]*policyv1.PodDisruptionBudget
	deployments  map[string]*appsv1.Deployment
	replicaSets  map[string]*appsv1.ReplicaSet
	statefulSets map[string]*appsv1.StatefulSet
	daemonSets   map[string]*appsv1.DaemonSet
	jobs         map[string]*batchv1.Job
	autoscalers  map[string]*autoscalingv2.HorizontalPodAutoscaler
}

// Start brings up a lab with the PriorityClasses `high` and `medium`, until the test ends.
func Start(t *testing.T) *Cluster {
	t.Helper()
	// Only waits are shortened. No flag here changes what a controller decides.
	flags := "--kube-api-qps=500 --kube-api-burst=500 --horizontal-pod-autoscaler-sync-period=1s --pvclaimbinder-sync-period=1s" +
		" --node-monitor-period=1s --node-monitor-grace-period=" + gracePeriod.String()
	lab := harness.StartLab(t, harness.Current, "LAB_CONTROLLER_FLAGS="+flags, "LAB_SCHEDULER_CONFIG="+schedulerConfig,
		"LAB_DISABLED_ADMISSION=")
	lab.Apply(t, harness.PriorityClass("high", 1000), harness.PriorityClass("medium", 100))
	api := lab.ConnectAPI(t)
	config := api.Config()
	config.ContentType = runtime.ContentTypeProtobuf
	client, err := kubernetes.NewForConfig(config)
	must(t, err)

	c := &Cluster{Lab: lab, ctx: t.Context(), api: api, client: client}
	c.powered = map[string]bool{}
	c.workers = map[types.UID]*worker{}
	c.awaitControllers(t)
	c.serveGate(t)
	c.followAll()
	go c.renewLeases()
	return c
}

func (c *Cluster) followAll() {
	core := c.client.CoreV1()
	apps := c.client.AppsV1()
	follow(c, core.Nodes(), &c.nodes, nil)
	follow(c, core.Pods(namespace), &c.pods, c.podChanged)
	follow(c, core.PersistentVolumes(), &c.volumes, nil)
	follow(c, core.PersistentVolumeClaims(namespace), &c.claims, nil)
	follow(c, c.client.StorageV1().VolumeAttachments(), &c.attachments, c.attachmentChanged)
	follow(c, core.ResourceQuotas(namespace), &c.quotas, nil)
	follow(c, c.client.PolicyV1().PodDisruptionBudgets(namespace), &c.budgets, nil)
	follow(c, apps.Deployments(namespace), &c.deployments, nil)
	follow(c, apps.ReplicaSets(namespace), &c.replicaSets, nil)
	follow(c, apps.StatefulSets(namespace), &c.statefulSets, nil)
	follow(c, apps.DaemonSets(namespace), &c.daemonSets, nil)
	follow(c, c.client.BatchV1().Jobs(namespace), &c.jobs, nil)
	follow(c, c.client.AutoscalingV2().HorizontalPodAutoscalers(namespace), &c.autoscalers, nil)
}

type watchable interface {
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

// follow keeps a map up to date. It calls changed with the lock held, and with nil for an object that is not there.
func follow[T metav1.Object](c *Cluster, resource watchable, into *map[string]T, changed func(before, after T)) {
	store := map[string]T{}
	*into = store
	keep := func(object T, deleted bool) {
		name := object.GetName()
		before := store[name]
		store[name] = object
		if deleted {
			delete(store, name)
		}
		c.lastChange = time.Now()
		if changed != nil {
			changed(before, store[name])
		}
	}
	go func() {
		// From "0", as the lab's etcd cannot tell the watch cache that it is up to date.
		version := "0"
		// The server ends a watch that falls behind, as on a busy machine. The next goes on from the same event.
		for {
			stream, err := resource.Watch(c.ctx, metav1.ListOptions{ResourceVersion: version, TimeoutSeconds: new(int64(24 * 60 * 60))})
			if err != nil {
				c.fail(err)
				return
			}
			for event := range stream.ResultChan() {
				object, ok := event.Object.(T)
				if !ok {
					c.fail(fmt.Errorf("a watch sent %+v", event.Object))
					return
				}
				version = object.GetResourceVersion()
				c.locked(func() { keep(object, event.Type == watch.Deleted) })
			}
		}
	}()
}

func (c *Cluster) podChanged(before, after *corev1.Pod) {
	c.podChanges++
	c.dispatch(before, after)
	if c.story != nil {
		c.story.observe(before, after, c.pods)
	}
}

// awaitControllers waits for the controller manager, whose controllers start over several seconds.
func (c *Cluster) awaitControllers(t *testing.T) {
	t.Helper()
	harness.AwaitBriefly(t, "the controllers to start", func() error {
		return c.api.Get("/api/v1/namespaces/default/serviceaccounts/default", nil)
	})
	c.awaitScheduler(t)
}

func (c *Cluster) locked(do func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	do()
}

func (c *Cluster) fail(err error) {
	c.locked(func() {
		if c.failure == nil {
			c.failure = err
		}
	})
}

// await polls, with the lock held, until there is nothing that it is still waiting for.
func (c *Cluster) await(t *testing.T, waitingFor func() string) {
	t.Helper()
	for start := time.Now(); ; time.Sleep(pollInterval) {
		c.mu.Lock()
		what := waitingFor()
		failure := c.failure
		c.mu.Unlock()
		must(t, failure)
		if what == "" {
			return
		}
		if time.Since(start) > patience {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// until is await for one condition.
func (c *Cluster) until(t *testing.T, what string, met func() bool) {
	t.Helper()
	c.await(t, func() string {
		if met() {
			return ""
		}
		return what
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
