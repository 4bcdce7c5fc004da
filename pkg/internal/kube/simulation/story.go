package simulation

import (
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Result is what happened. It holds only what the events touched.
type Result struct {
	// Workloads has those of a release first, in its order.
	Workloads []*Workload
	// Pods are in the order in which something first happened to them.
	Pods  []*Pod
	Moves []Move
	// Unsettled is true when the controllers were still making pods at the limit on their number.
	Unsettled bool
	// ClaimRefusals has a reason for each PersistentVolumeClaim in the manifests that the API server would refuse.
	ClaimRefusals []Reason
	// RefusedClaims is temporary. Use ClaimRefusals.
	RefusedClaims []string

	// TaintTimes says when each lost node gets its NoExecute taint, if it does.
	TaintTimes map[string]time.Duration
	// ControlPlaneLoses names the parts of the control plane that are lost. The story stops there.
	ControlPlaneLoses []string
	// Steps are those of a pool's upgrade, up to the one that sticks.
	Steps []Step
	// Spares maps each node that an upgrade adds to the node that it is a copy of.
	Spares map[string]string
}

// Move is a pod's arrival on a node, or its leaving.
type Move struct {
	Pod     *Pod
	Arrives bool
}

// Workload is what became of one workload, or of one pod that has none.
type Workload struct {
	Subject snapshot.Subject
	// Applied is true of those in a release. Rolls is true when their template is new, and Scales their number.
	Applied, Existed, Rolls, Scales bool
	// Held names the setting that keeps the controller from rolling out by itself.
	Held string
	// Resumes is true when the release lifts such a setting, or lowers a partition.
	Resumes bool
	// Autoscaler names one that has overruled the number of replicas.
	Autoscaler string
	// Refused says why the API server would refuse the object, or the Jobs of a CronJob.
	Refused Reason
	// Refusal and RefusesRun are temporary. Use Refused.
	Refusal    string
	RefusesRun bool
	// NamesAccount is true when its template names a ServiceAccount of its own.
	NamesAccount bool
	// Blocked says why the controller does not create the pods that are missing.
	Blocked Reason
	// Blocker is temporary. Use Blocked.
	Blocker string
	// WaitsForPod is true when that is only an earlier pod of its own, which is not ready.
	WaitsForPod bool
	// Failed is true of a Job that has ended in failure.
	Failed bool
	// Inferred is true when only its pods are known. Foreign is true when its controller is not built in.
	Inferred, Foreign bool
	// WaitsUntilGone is true when it replaces a pod only once that pod's object is gone.
	WaitsUntilGone bool
	// Injected names the containers that its pods have and its template has not.
	Injected []string
	// Enlarged is true when its pods request more memory than their template says.
	Enlarged bool
	// TroubledBefore is true of a release's workload that has a pod that is not ready to begin with.
	TroubledBefore bool
	// Disrupted is true when something other than its controller took a pod from it.
	Disrupted bool

	ReplicasBefore, Replicas       int
	ReadyBefore, LeastReady, Ready int
	// Pending counts the pods that wait, for a node or on one, when the story ends.
	Pending int
	// BackAt is when it had a ready pod again, after having none.
	BackAt *time.Duration
	// DownWithout names the first node of an upgrade during whose whole absence it has no ready pod.
	DownWithout string

	// These are kept for a release's workloads. Before are the pods that ran, and After those that it has, or
	// should have, in the end.
	Before []*snapshot.Pod
	After  []*Pod

	// vacancies are the deleted pods that nothing has replaced yet.
	vacancies []*pod
	queued    bool
	closed    bool
	preempted bool
	// backingOff is true of a Job that waits before it replaces a failed pod.
	backingOff bool
	// single is true when it is to have one pod, which then needs no number.
	single bool
	// made counts the pods that have been given a name.
	made, madeOld int
}

// State is where a pod is in its life.
type State int

// The states, in order.
const (
	// Unmade is a pod that should be created, and is not.
	Unmade State = iota
	// Pending has no node.
	Pending
	// Waiting has a node, and has not started.
	Waiting
	Unready
	Ready
	Terminating
	Gone
)

// Started reports whether a pod runs, and has not been deleted.
func (s State) Started() bool { return s == Unready || s == Ready }

// Cause is who deleted a pod.
type Cause int

// The causes.
const (
	ByController Cause = iota
	ByPreemption
	ByEviction
	ByNodeLoss
	// Earlier is a deletion that the snapshot already shows.
	Earlier
)

// Deletion says when a pod was deleted, and by whom.
type Deletion struct {
	At    time.Duration
	Cause Cause
}

// Pod is what became of one pod.
type Pod struct {
	Spec     *snapshot.Pod
	Request  snapshot.Resources
	Workload *Workload
	// New is true of a pod that the story makes. Outdated is true of one of a template that is being replaced.
	New, Outdated bool
	// Displaced is true of a pod whose node is lost or drained under it.
	Displaced bool

	State State
	// Node is where it is, or last was.
	Node     string
	Deletion *Deletion
	// Replacement took its place. Predecessor is the reverse.
	Replacement, Predecessor *Pod

	// Choice is the scheduler's first preemption for the pod or, with none, its binding.
	Choice  *Choice
	Victims []*Pod
	// SchedulingFailure says why no node fitted it: in the end or, for a pod that preempted, before that.
	SchedulingFailure *SchedulingFailure
	// NotCreated says why the pod is in the state Unmade.
	NotCreated Reason
	// Refusal is temporary. Use NotCreated.
	Refusal string
	// EvictionRefusal says why a drain never gets rid of it.
	EvictionRefusal string
	// Disk is a claim that is attached to another node, for DiskHolder. It keeps the pod Waiting.
	Disk       string
	DiskHolder *Pod
	// SharedDisk is a claim that it can use only because it landed on the node to which that is attached.
	SharedDisk string
	// OnDeadNode is true when it waits for a kubelet that is gone.
	OnDeadNode bool
	// Provisioned is true when a volume has to be made for it.
	Provisioned bool
	NotModelled []string

	source *pod
}

// Last follows a pod's replacements to the end. It returns the pod itself if there is none.
func (p *Pod) Last() *Pod {
	for p.Replacement != nil {
		p = p.Replacement
	}
	return p
}

// Choice is a decision of the scheduler. Candidates and Alternatives are kept only for a release's pods.
type Choice struct {
	Node             string
	Candidates       []string
	Alternatives     []Alternative
	BudgetViolations int
	// Sampled is true when more nodes offer a preemption than the scheduler looks at.
	Sampled bool
	// DeadCandidate is true when a dead node could have been chosen.
	DeadCandidate bool
}

// Alternative is another preemption that chance could give.
type Alternative struct {
	Node    string
	Victims []*snapshot.Pod
}

// SchedulingFailure says why a pod fits no node.
type SchedulingFailure struct {
	// Obstacles has first those of the nodes that it came closest to.
	Obstacles []Obstacle
	// PartialFits says how much of its request the scheduler has room for on each node. Smaller is the largest of those.
	PartialFits []PartialFit
	Smaller     snapshot.Resources
}

// PartialFit is the part of a pod's request that the scheduler has room for on one node.
type PartialFit = scheduling.PartialFit

// Obstacle is a reason that keeps a pod off some nodes.
type Obstacle struct {
	Reason     string
	Nodes      []string
	resolvable bool
}

// Step is the drain of one node in a pool's upgrade.
type Step struct {
	Node string
	// Spare is true of a node that was added for the upgrade.
	Spare bool
	// Evicted counts the pods that left. Pending counts the replacements that had no place while the node was away.
	Evicted, Pending int
	// Blockers are the pods on which it sticks.
	Blockers []*Pod
}
