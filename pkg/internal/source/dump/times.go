package dump

import (
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metricsapi "k8s.io/metrics/pkg/apis/metrics/v1beta1"
	"k8s.io/utils/ptr"
)

// latestIn returns the latest timestamp in an object, ignoring timestamps that can lie in the future.
func latestIn(object metav1.Object) time.Time {
	times := []time.Time{object.GetCreationTimestamp().Time}
	if deadline := object.GetDeletionTimestamp(); deadline != nil {
		// deletionTimestamp is the end of the grace period, which may be in the future. Use the time of the deletion request.
		grace := time.Duration(ptr.Deref(object.GetDeletionGracePeriodSeconds(), 0)) * time.Second
		times = append(times, deadline.Add(-grace))
	}
	switch object := object.(type) {
	case *corev1.Node:
		for _, condition := range object.Status.Conditions {
			times = append(times, condition.LastHeartbeatTime.Time, condition.LastTransitionTime.Time)
		}
	case *corev1.Pod:
		times = append(times, timesOfPod(&object.Status)...)
	case *corev1.Event:
		times = append(times, timesOfEvent(object)...)
	case *eventsv1.Event:
		times = append(times, timesOfEvent(asCoreEvent(object))...)
	case *coordinationv1.Lease:
		times = append(times, ptr.Deref(object.Spec.RenewTime, metav1.MicroTime{}).Time)
	case *metricsapi.NodeMetrics:
		times = append(times, object.Timestamp.Time)
	case *metricsapi.PodMetrics:
		times = append(times, object.Timestamp.Time)
	}
	return latest(times...)
}

func timesOfPod(status *corev1.PodStatus) []time.Time {
	times := []time.Time{ptr.Deref(status.StartTime, metav1.Time{}).Time}
	for _, condition := range status.Conditions {
		times = append(times, condition.LastTransitionTime.Time)
	}
	for _, container := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		for _, state := range []corev1.ContainerState{container.State, container.LastTerminationState} {
			if state.Running != nil {
				times = append(times, state.Running.StartedAt.Time)
			}
			if state.Terminated != nil {
				times = append(times, state.Terminated.FinishedAt.Time)
			}
		}
	}
	return times
}

func timesOfEvent(event *corev1.Event) []time.Time {
	series := ptr.Deref(event.Series, corev1.EventSeries{})
	return []time.Time{event.LastTimestamp.Time, event.EventTime.Time, series.LastObservedTime.Time}
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
