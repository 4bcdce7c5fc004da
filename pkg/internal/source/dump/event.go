package dump

import (
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
)

// asCoreEvent converts an events.k8s.io Event to a core Event.
func asCoreEvent(from *eventsv1.Event) *corev1.Event {
	event := &corev1.Event{
		ObjectMeta:          from.ObjectMeta,
		InvolvedObject:      from.Regarding,
		Related:             from.Related,
		Type:                from.Type,
		Reason:              from.Reason,
		Action:              from.Action,
		Message:             from.Note,
		Source:              from.DeprecatedSource,
		ReportingController: from.ReportingController,
		ReportingInstance:   from.ReportingInstance,
		EventTime:           from.EventTime,
		FirstTimestamp:      from.DeprecatedFirstTimestamp,
		LastTimestamp:       from.DeprecatedLastTimestamp,
		Count:               from.DeprecatedCount,
	}
	if series := from.Series; series != nil {
		event.Series = &corev1.EventSeries{Count: series.Count, LastObservedTime: series.LastObservedTime}
	}
	return event
}
