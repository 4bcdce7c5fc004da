//go:build cluster

package played

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Both are well above the controllers' latency, and a pod stops sooner than another starts.
const (
	defaultStart = time.Second
	defaultStop  = 300 * time.Millisecond
)

// brokenImage runs, but never turns ready.
const brokenImage = "broken"

type activity int

const (
	// timed is starting or stopping, which will end by itself.
	timed activity = iota
	awaitingDisk
	awaitingStartTurn
	awaitingStopTurn
	idle
)

// worker plays the kubelet's part for one pod.
type worker struct {
	pod      *corev1.Pod
	activity activity
	// disks are those that the pod keeps in use.
	disks []corev1.UniqueVolumeName
	// staged is true of a pod that starts at once, and is taken to have done so long ago.
	staged    bool
	startedAt time.Time
	// acknowledged is true once a pod of a play in turns has its start time.
	acknowledged bool

	// wanted ends when the pod is deleted, and exists when it has gone from the API.
	wanted, exists context.Context
	stop, forget   context.CancelFunc
}

// dispatch must be called with the lock held.
func (c *Cluster) dispatch(before, after *corev1.Pod) {
	if after == nil {
		if before != nil && c.workers[before.UID] != nil {
			c.workers[before.UID].forget()
		}
		return
	}
	w := c.workers[after.UID]
	if w == nil && c.powered[after.Spec.NodeName] {
		w = &worker{pod: after, disks: c.disksOf(after), startedAt: time.Now()}
		w.exists, w.forget = context.WithCancel(c.ctx)
		w.wanted, w.stop = context.WithCancel(w.exists)
		if c.staging != nil {
			w.staged = true
			w.startedAt = c.staging.startTime(after)
		}
		c.workers[after.UID] = w
		go c.work(w)
	}
	if w != nil && !isActive(after) && w.wanted.Err() == nil {
		w.stop()
	}
}

func (c *Cluster) work(w *worker) {
	c.startPod(w)
	c.setActivity(w, idle)
	<-w.wanted.Done()
	c.stopPod(w)
	<-w.exists.Done()
	c.releaseDisks(w)
	c.locked(func() { delete(c.workers, w.pod.UID) })
}

func (c *Cluster) startPod(w *worker) {
	if !c.mountDisks(w) {
		return
	}
	readyAt := w.startedAt
	if !w.staged {
		if !c.takeTime(w.wanted, w, awaitingStartTurn, annotatedTime(w.pod, "start", defaultStart)) {
			return
		}
		readyAt = time.Now()
	}
	status := runningStatus(w.pod, readyAt, w.pod.Spec.Containers[0].Image != brokenImage)
	c.locked(func() { status.StartTime = new(metav1.NewTime(w.startedAt)) })
	c.setStatus(w.pod, status)
}

// acknowledgePods gives the pods that were just bound their start time, as a kubelet does long before they are ready.
func (c *Cluster) acknowledgePods() {
	bound := map[*corev1.Pod]time.Time{}
	c.locked(func() {
		for _, w := range c.workers {
			if !w.staged && !w.acknowledged {
				w.acknowledged = true
				w.startedAt = c.story.startTime(w.pod)
				bound[w.pod] = w.startedAt
			}
		}
	})
	for pod, at := range bound {
		c.setStatus(pod, corev1.PodStatus{StartTime: new(metav1.NewTime(at))})
	}
}

// stopPod does as a kubelet does: it reports a terminal phase, and then removes the pod.
func (c *Cluster) stopPod(w *worker) {
	if !c.poll(w.exists, func() bool { return c.powered[w.pod.Spec.NodeName] && c.held != w.pod.Name }) {
		return
	}
	if !c.takeTime(w.exists, w, awaitingStopTurn, annotatedTime(w.pod, "stop", defaultStop)) {
		return
	}
	now := metav1.Now()
	status := runningStatus(w.pod, now.Time, false)
	status.Phase = corev1.PodFailed
	for i := range status.ContainerStatuses {
		ended := &corev1.ContainerStateTerminated{ExitCode: 143, Reason: "Error", FinishedAt: now}
		status.ContainerStatuses[i].State = corev1.ContainerState{Terminated: ended}
	}
	c.setStatus(w.pod, status)
	options := metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), Preconditions: &metav1.Preconditions{UID: &w.pod.UID}}
	c.failUnlessGone(c.client.CoreV1().Pods(namespace).Delete(c.ctx, w.pod.Name, options))
}

// takeTime waits for the duration, or in a play in turns for the pod's turn. It returns false if the context ends first.
func (c *Cluster) takeTime(ctx context.Context, w *worker, turn activity, duration time.Duration) bool {
	var inTurns bool
	c.locked(func() { inTurns = c.takesTurns() })
	if !inTurns {
		c.setActivity(w, timed)
		return sleep(ctx, duration)
	}
	c.setActivity(w, turn)
	return c.poll(ctx, func() bool { return w.activity == timed })
}

func runningStatus(pod *corev1.Pod, since time.Time, ready bool) corev1.PodStatus {
	at := metav1.NewTime(since)
	readiness := corev1.ConditionFalse
	if ready {
		readiness = corev1.ConditionTrue
	}
	status := corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{
		{Type: corev1.PodScheduled, Status: corev1.ConditionTrue, LastTransitionTime: at},
		{Type: corev1.PodInitialized, Status: corev1.ConditionTrue, LastTransitionTime: at},
		{Type: corev1.ContainersReady, Status: readiness, LastTransitionTime: at},
		{Type: corev1.PodReady, Status: readiness, LastTransitionTime: at},
	}}
	for _, container := range pod.Spec.Containers {
		status.ContainerStatuses = append(status.ContainerStatuses, corev1.ContainerStatus{
			Name:               container.Name,
			Image:              container.Image,
			Ready:              ready,
			State:              corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: at}},
			Resources:          &container.Resources,
			AllocatedResources: container.Resources.Requests,
		})
	}
	return status
}

func (c *Cluster) setStatus(pod *corev1.Pod, status corev1.PodStatus) {
	// The UID keeps a late write off a StatefulSet's next pod of the same name.
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"uid": pod.UID}, "status": status})
	if err == nil {
		_, err = c.client.CoreV1().Pods(namespace).Patch(c.ctx, pod.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "status")
	}
	c.failUnlessGone(err)
}

func (c *Cluster) failUnlessGone(err error) {
	replaced := apierrors.IsConflict(err) || apierrors.IsInvalid(err) && strings.Contains(err.Error(), "metadata.uid")
	if err != nil && !replaced && !apierrors.IsNotFound(err) {
		c.fail(fmt.Errorf("a played kubelet: %w", err))
	}
}

func (c *Cluster) setActivity(w *worker, a activity) {
	c.locked(func() { w.activity = a })
}

// annotatedTime reads a pod's annotation as seconds.
func annotatedTime(pod *corev1.Pod, key string, otherwise time.Duration) time.Duration {
	duration, err := time.ParseDuration(pod.Annotations[key] + "s")
	if err != nil {
		return otherwise
	}
	return duration
}

// sleep returns false if the context ends first.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}

// poll tests a condition with the lock held. It returns false if the context ends first.
func (c *Cluster) poll(ctx context.Context, met func() bool) bool {
	for {
		c.mu.Lock()
		done := met()
		c.mu.Unlock()
		if done || !sleep(ctx, pollInterval) {
			return done
		}
	}
}
