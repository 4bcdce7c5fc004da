package simulation

import (
	"cmp"
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

const (
	// startsWithin is how long a pod may take to start before it is considered stuck.
	startsWithin = 10 * time.Minute
	// stopsWithin is how long a pod may exist after its grace period before it is considered stuck.
	stopsWithin = time.Minute
)

// loadWorkloads assigns each pod to its workload and revision, and infers the workloads that the snapshot lacks.
func (c *ControlPlane) loadWorkloads() {
	replicaSets := map[snapshot.Subject]*snapshot.Workload{}
	all := c.snap.Policies.Workloads
	for i := range all {
		if spec := &all[i]; spec.Kind == snapshot.KindReplicaSet && spec.Owner.Kind == snapshot.KindDeployment {
			replicaSets[spec.Subject()] = spec
		} else {
			c.addWorkload(spec)
		}
	}
	oldestFirst := func(a, b *snapshot.Workload) int {
		return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.Name, b.Name))
	}
	for _, set := range slices.SortedFunc(maps.Values(replicaSets), oldestFirst) {
		c.addReplicaSet(set)
	}
	for _, info := range c.cluster.Pods {
		subject := SubjectOf(info.Pod)
		owner := snapshot.Subject{Kind: info.Pod.Owner.Kind, Namespace: subject.Namespace, Name: info.Pod.Owner.Name}
		if set := replicaSets[owner]; set != nil {
			subject = snapshot.Subject{Kind: set.Owner.Kind, Namespace: set.Namespace, Name: set.Owner.Name}
		}
		c.addPod(c.workloadOf(subject), info)
	}
	for _, w := range c.workloads {
		c.completeWorkload(w)
	}
	slices.SortStableFunc(c.inProgress, func(a, b *pod) int { return a.info.Pod.Created.Compare(b.info.Pod.Created) })
}

// SubjectOf returns the workload of a pod. Unlike Pod.Subject, it treats a pod that is owned by another pod as its own workload.
func SubjectOf(pod *snapshot.Pod) snapshot.Subject {
	subject := pod.Subject()
	if subject.Kind == snapshot.KindPod {
		subject.Name = pod.Name
	}
	return subject
}

func (c *ControlPlane) addWorkload(spec *snapshot.Workload) *workload {
	w := &workload{spec: spec, sizedFor: spec, inferred: spec.Template == nil}
	if !w.inferred && spec.Kind != snapshot.KindDeployment {
		w.current = &revision{name: spec.Revision, owner: ownerOf(spec), template: spec.Template, exists: true}
		w.revisions = []*revision{w.current}
	}
	if job := spec.Job; job != nil {
		w.failures = int(job.Failed)
		w.ended = job.Ended != "" || spec.Kind == snapshot.KindCronJob
		w.foreign = isManagedElsewhere(job)
	}
	c.workloads[spec.Subject()] = w
	if spec.Kind == snapshot.KindDaemonSet {
		c.daemonSets = append(c.daemonSets, w)
	}
	return w
}

func ownerOf(spec *snapshot.Workload) snapshot.Owner {
	if spec.Kind == snapshot.KindPod {
		return snapshot.Owner{}
	}
	return snapshot.Owner{Kind: spec.Kind, Name: spec.Name}
}

func (c *ControlPlane) workloadOf(subject snapshot.Subject) *workload {
	if w := c.workloads[subject]; w != nil {
		return w
	}
	return c.addWorkload(&snapshot.Workload{Kind: subject.Kind, Namespace: subject.Namespace, Name: subject.Name})
}

func (c *ControlPlane) addReplicaSet(set *snapshot.Workload) {
	w := c.workloadOf(snapshot.Subject{Kind: set.Owner.Kind, Namespace: set.Namespace, Name: set.Owner.Name})
	rev := &revision{name: set.Name, owner: ownerOf(set), template: set.Template, replicas: replicasOf(set), exists: true}
	w.revisions = append(w.revisions, rev)
	if !w.inferred && set.Revision == w.spec.Revision {
		w.current = rev
	}
}

func (c *ControlPlane) addPod(w *workload, info *scheduling.PodInfo) {
	spec := info.Pod
	p := &pod{
		info:       info,
		workload:   w,
		revision:   w.revisionOf(spec),
		state:      stateOf(spec),
		node:       spec.Node,
		readySince: spec.ReadySince,
		attached:   spec.Node != "" && spec.Phase != corev1.PodPending,
		overdue:    spec.Terminating() && spec.Deleted.Before(c.snap.TakenAt),
	}
	switch w.spec.Kind {
	case snapshot.KindStatefulSet:
		p.slot = spec.Name
		p.ordinal = ordinalOf(spec.Name)
	case snapshot.KindDaemonSet:
		p.slot = scheduling.TargetNode(spec)
	}
	w.foreign = w.foreign || HasForeignOwner(spec)
	w.pods = append(w.pods, p)
	w.ready += oneIf(p.state == Ready)
	p.revision.ready += oneIf(p.state == Ready)
	p.revision.active += oneIf(p.active())
	c.pods[info] = p
	if c.isInProgress(p) {
		c.inProgress = append(c.inProgress, p)
	}
}

// HasForeignOwner reports whether a pod has a controller that is not built in.
func HasForeignOwner(pod *snapshot.Pod) bool {
	builtIn := []string{
		snapshot.KindReplicaSet, snapshot.KindReplicationController, snapshot.KindStatefulSet, snapshot.KindDaemonSet, snapshot.KindJob,
	}
	return pod.Controller() != nil && (pod.OwnerGroup != "" || !slices.Contains(builtIn, pod.Owner.Kind))
}

func stateOf(pod *snapshot.Pod) State {
	switch {
	case pod.Terminating():
		return Terminating
	case pod.Node == "":
		return Pending
	case pod.Ready:
		return Ready
	case pod.Phase == corev1.PodPending:
		return Waiting
	}
	return Unready
}

func (c *ControlPlane) isInProgress(p *pod) bool {
	spec := p.info.Pod
	switch p.state {
	case Pending:
		return scheduling.UnmodelledFeatures(spec) == nil
	case Terminating:
		return c.snap.TakenAt.Sub(spec.Deleted) < stopsWithin
	case Waiting:
		failing := slices.ContainsFunc(spec.Containers, func(container snapshot.Container) bool {
			return !slices.Contains([]string{"", "ContainerCreating", "PodInitializing"}, container.Waiting)
		})
		young := c.snap.TakenAt.Sub(cmp.Or(spec.Started, spec.Created)) < startsWithin
		return !failing && (young || c.sharesDisk(p))
	}
	return false
}

// revisionOf finds the revision that a pod was made from, or adds one that is known only by its pods.
func (w *workload) revisionOf(pod *snapshot.Pod) *revision {
	name := pod.Labels[appsv1.ControllerRevisionHashLabelKey]
	isCurrent := true
	switch w.spec.Kind {
	case snapshot.KindDeployment:
		name, isCurrent = pod.Owner.Name, false
	case snapshot.KindStatefulSet:
		isCurrent = name == w.spec.Revision
	case snapshot.KindDaemonSet:
		// After a rollback, pods of an earlier generation are up to date.
		isCurrent = pod.Labels["pod-template-generation"] == w.spec.Revision || w.spec.Outdated == 0
	default:
		name = ""
	}
	rev := w.revisionNamed(name)
	if isCurrent && !w.inferred {
		rev = w.current
	}
	if rev == nil {
		rev = &revision{name: name, owner: pod.Owner, exists: true}
		w.revisions = append(w.revisions, rev)
	}
	rev.examplePod = cmp.Or(rev.examplePod, pod)
	return rev
}

func (w *workload) revisionNamed(name string) *revision {
	if i := slices.IndexFunc(w.revisions, func(rev *revision) bool { return rev.name == name }); i >= 0 {
		return w.revisions[i]
	}
	return nil
}

// completeWorkload sets the fields that can be computed only after all of the workload's pods are loaded.
func (c *ControlPlane) completeWorkload(w *workload) {
	for _, rev := range w.revisions {
		if rev.template == nil {
			rev.replicas = rev.active
		}
		rev.injected = injectionOf(rev)
		rev.neverReady = rev.ready == 0 && c.allFailing(w, rev)
	}
	if w.inferred {
		w.infer()
	}
	w.stable = w.current
	if w.spec.Stateful != nil && !w.inferred {
		w.stable = cmp.Or(w.revisionNamed(w.spec.Stateful.CurrentRevision), w.current)
	}
}

// allFailing reports whether a revision has pods on Ready nodes that failed to become ready, and no pod that is still starting.
func (c *ControlPlane) allFailing(w *workload, rev *revision) (failing bool) {
	for _, p := range w.pods {
		if p.revision != rev || p.state != Waiting && p.state != Unready || !c.nodeIsUp(p.node) {
			continue
		}
		if c.isInProgress(p) {
			return false
		}
		failing = true
	}
	return failing
}

// infer builds a spec for a workload whose object is missing. It assumes one replica for each existing pod, and the kind's defaults.
func (w *workload) infer() {
	spec := *w.spec
	spec.Replicas = int32(w.active())
	if spec.Kind == snapshot.KindJob && spec.Job == nil {
		spec.Job = &snapshot.Job{}
	}
	if spec.Kind == snapshot.KindStatefulSet {
		inferStateful(&spec, w.pods)
	}
	w.spec = &spec
	w.sizedFor = &spec
	if spec.Kind != snapshot.KindDeployment && len(w.revisions) > 0 {
		w.current = w.revisions[len(w.revisions)-1]
	}
	w.ended = w.ended || w.current == nil && spec.Job != nil
}

// resume queues a pod that was being scheduled, started or stopped when the snapshot was taken.
func (r *run) resume(p *pod) {
	switch {
	case p.state == Pending && p.info.Pod.Condition(corev1.PodScheduled).Status == corev1.ConditionFalse:
		r.queue.addUnschedulable(p)
	case p.state == Pending:
		r.queue.add(p)
	case p.state == Terminating:
		r.stopping = append(r.stopping, p)
	default:
		r.starting = append(r.starting, p)
	}
}
