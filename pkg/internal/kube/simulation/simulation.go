// Package simulation plays the control plane forward on a copy of a cluster, until nothing changes.
//
// A release, a drain and an outage differ only in their first events. Controllers and the scheduler act in
// milliseconds and kubelets in seconds, so each waits for the faster to finish. A pod is taken to stop sooner than
// another starts. Upstream names in comments are in k8s.io/kubernetes/pkg/controller unless a package is given.
package simulation

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/admission"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/nodelifecycle"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/undo"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// mostPods bounds the replicas of one workload, and the pods that one story creates.
const mostPods = snapshot.MaxPods

// ControlPlane can play any number of stories, each from the cluster as the snapshot has it.
type ControlPlane struct {
	snap *snapshot.Snapshot
	// given are the policies that a release brings. snap holds them too.
	given snapshot.Policies

	// Whatever a story changes in these goes in the log, and is taken back when the story ends.
	log       *undo.Log
	cluster   *scheduling.Cluster
	quotas    *admission.Ledger
	budgets   map[*scheduling.Budget]*budget
	pods      map[*scheduling.PodInfo]*pod
	workloads map[snapshot.Subject]*workload

	daemonSets []*workload
	// underWay are the pods that wait for a node, or for their kubelet to start or stop them.
	underWay []*pod
	zones    nodelifecycle.Zones
	hosted   nodelifecycle.ControlPlane
	// chance is nil in the usual order of events.
	chance *rand.Rand
}

// New builds the copy. The given policies join the snapshot's, and replace their namesakes.
func New(snap *snapshot.Snapshot, given snapshot.Policies) *ControlPlane {
	c := &ControlPlane{
		snap:      withPolicies(snap, given),
		given:     given,
		log:       &undo.Log{},
		pods:      make(map[*scheduling.PodInfo]*pod, len(snap.Pods)),
		workloads: map[snapshot.Subject]*workload{},
		zones:     nodelifecycle.NewZones(snap.Nodes),
		hosted:    nodelifecycle.NewControlPlane(snap),
	}
	c.cluster = scheduling.NewCluster(c.snap, c.log)
	c.quotas = admission.NewLedger(c.snap.Policies.Quotas, c.usageIn, c.log)
	c.loadWorkloads()
	c.loadBudgets()
	return c
}

// run is one story being played.
type run struct {
	*ControlPlane
	story *Result
	// explain is false when only the outcome is wanted, and not the reasons.
	explain bool
	// sampled is true when the reasons are wanted, but not every node that a pod could have had.
	sampled bool
	pace    Pace

	// now moves only with timers. step counts the kubelets' turns, whose length nobody knows.
	now    time.Duration
	step   int
	timers []timer

	unsynced []*workload
	// awaitQuota are the workloads of each namespace that a quota has refused something.
	awaitQuota  map[string][]*workload
	unreleased  []release
	unpublished []*scheduling.Budget
	queue       queue
	evicting    []*pod
	stopping    []*pod
	starting    []*pod
	// lost are the nodes that the story takes away. Those that are dead have no kubelet any more.
	lost, dead sets.Set[string]
	// spares gives for each node that the story adds the one that it is like.
	spares  map[string]string
	created int

	// inQuestion is the pod that the story is about, if there is one.
	inQuestion   *pod
	lastFeasible []*scheduling.NodeInfo
	lastNames    []string
}

type timer struct {
	at   time.Duration
	fire func()
}

// play runs a story's first events and all that follows from them.
func (c *ControlPlane) play(explain bool, begin func(*run)) *Result {
	defer c.log.Rewind()
	r := &run{
		ControlPlane: c,
		story:        &Result{},
		explain:      explain && c.chance == nil,
		awaitQuota:   map[string][]*workload{},
		queue:        newQueue(),
		lost:         sets.New[string](),
		dead:         sets.New[string](),
		spares:       map[string]string{},
	}
	for _, p := range c.underWay {
		r.resume(p)
	}
	begin(r)
	if r.story.ControlPlaneLoses == nil {
		r.settle()
	}
	r.finish()
	r.story.fillTexts()
	return r.story
}

// settle is the loop. Each actor says whether it did anything, and the faster ones then go again.
func (r *run) settle() {
	for busy := true; busy; {
		busy = r.react() || r.stopPods() || r.startPods() || r.fireTimers()
	}
}

// react is the control plane's turn.
func (r *run) react() bool {
	return r.outOfTurn() || r.reconcile() || r.replenish() || r.evict() || r.schedule()
}

// reactFully lets the control plane finish before any kubelet does.
func (r *run) reactFully() {
	for busy := true; busy; {
		busy = r.react()
	}
}

func (r *run) at(when time.Duration, fire func()) {
	// A timer goes after those of the same time.
	place, _ := slices.BinarySearchFunc(r.timers, when+1, func(t timer, at time.Duration) int { return cmp.Compare(t.at, at) })
	r.timers = slices.Insert(r.timers, place, timer{at: when, fire: fire})
}

// fireTimers fires all that are due next, as a controller deletes a node's pods before any is replaced.
func (r *run) fireTimers() bool {
	if len(r.timers) == 0 {
		return false
	}
	r.now = max(r.now, r.timers[0].at)
	for len(r.timers) > 0 && r.timers[0].at <= r.now {
		due := r.timers[0]
		r.timers = r.timers[1:]
		due.fire()
	}
	return true
}

// clock orders the pods that a story makes after those of the snapshot, and among themselves.
func (r *run) clock() time.Time {
	return r.snap.TakenAt.Add(r.now + time.Duration(r.step+1)*time.Second)
}
