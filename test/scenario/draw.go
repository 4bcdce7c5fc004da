package scenario

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// workload is what is drawn of one controller, or of a bare pod. Sizes are in MiB.
type workload struct {
	kind, name, image string
	replicas          int
	memory, cpu       int
	class             string
	antiAffinity      bool
	// strategy is the Deployment's or DaemonSet's own field, and parallel the StatefulSet's policy.
	strategy map[string]any
	parallel bool
	budget   map[string]any
	// disk is one claim for a Deployment, and one for each pod of a StatefulSet. A zonal one stays in its first zone.
	disk, zonal bool
	// limit is zero for none. uses is zero where no kubelet is asked, and sidecar is nil for a pod with one container.
	limit, uses int
	sidecar     *sidecar
	// nodes says where the pods stand.
	nodes []int
}

type drawing struct {
	*rand.Rand
	drain     bool
	luck      Luck
	hasQuota  bool
	used      []int
	free      []int
	zones     []string
	workloads []*workload
}

// Luck says whether a case may hang on a choice that the controllers leave to chance.
type Luck bool

const (
	// WithLuck lets a DaemonSet roll a few nodes at a time, which it picks at random, and several
	// workloads roll under one tight quota, which goes to whichever back-off ends first.
	WithLuck Luck = true
	// WithoutLuck has a DaemonSet roll everywhere at once, and changes only one workload where there is a quota.
	WithoutLuck Luck = false
)

// Draw returns an upgrade of several workloads, or for every third seed a drain, on a fairly full cluster.
func Draw(seed uint64, luck Luck) *Scenario {
	d := &drawing{Rand: rand.New(rand.NewPCG(seed, 0)), drain: seed%3 == 0, luck: luck}
	d.used = make([]int, d.between(3, 5))
	for i := range d.between(4, 7) {
		w := d.workload(i)
		d.place(w)
		d.workloads = append(d.workloads, w)
	}
	s := &Scenario{Name: fmt.Sprintf("seed%d", seed), Nodes: d.nodes(), Placement: map[string][]string{}}
	if !d.drain && d.chance(10) {
		d.workloads = append(d.workloads, d.waiting())
	}
	d.populate(s)
	d.hasQuota = d.chance(25)
	if d.hasQuota {
		s.Existing = append(s.Existing, quotaObject(d.quota()))
	}
	if d.drain {
		s.Command = "outage " + s.Nodes[d.IntN(len(s.Nodes))].Name + " --drain"
		return s
	}
	s.Command = "fit -f " + InputFile
	for _, w := range d.upgrade() {
		s.Input = append(s.Input, w.object())
	}
	return s
}

func (d *drawing) populate(s *Scenario) {
	for _, w := range d.workloads {
		s.Existing = append(s.Existing, d.disks(w)...)
		s.Existing = append(s.Existing, w.object())
		if w.budget != nil {
			s.Existing = append(s.Existing, w.budgetObject())
		}
		if w.kind == "DaemonSet" {
			continue
		}
		for _, node := range w.nodes {
			s.Placement[w.name] = append(s.Placement[w.name], s.Nodes[node].Name)
		}
	}
}

func (d *drawing) between(least, most int) int { return least + d.IntN(most-least+1) }
func (d *drawing) chance(percent int) bool     { return d.IntN(100) < percent }
func pick[T any](d *drawing, choices ...T) T   { return choices[d.IntN(len(choices))] }

func (d *drawing) workload(index int) *workload {
	w := &workload{
		kind:     d.kind(index),
		name:     []string{"api", "web", "db", "cache", "queue", "search", "auth"}[index],
		image:    "app:1",
		replicas: d.between(1, 4),
		memory:   64 * d.between(4, 24),
		cpu:      50 * d.between(1, 4),
		class:    pick(d, "", "", "", "medium", "high"),
	}
	switch w.kind {
	case "Deployment":
		w.strategy = pick(d, nil, nil, nil, rolling(0, 1), rolling(1, 1), rolling("50%", "50%"), map[string]any{"type": "Recreate"})
		w.disk = w.replicas == 1 && d.chance(40)
	case "StatefulSet":
		w.replicas = d.between(1, 3)
		w.parallel = d.chance(30)
		w.disk = d.chance(60)
	case "DaemonSet":
		w.memory = 64 * d.between(2, 6)
		w.strategy = pick(d, nil, nil, rolling(0, "50%"), rolling(1, 0))
		if d.luck == WithoutLuck {
			w.strategy = pick(d, rolling(0, "100%"), rolling("100%", 0))
		}
		return w
	case "Job", "Pod":
		w.replicas = 1
		return w
	}
	w.zonal = w.disk && d.chance(50)
	w.antiAffinity = w.replicas > 1 && w.replicas <= len(d.used) && d.chance(30)
	if d.chance(40) {
		w.budget = pick(d,
			map[string]any{"maxUnavailable": 1}, map[string]any{"maxUnavailable": 1}, map[string]any{"maxUnavailable": "50%"},
			map[string]any{"minAvailable": 1}, map[string]any{"minAvailable": "50%"})
	}
	return w
}

// kind starts with a Deployment, so that there is always something to upgrade.
func (d *drawing) kind(index int) string {
	hasDaemonSet := slices.ContainsFunc(d.workloads, func(w *workload) bool { return w.kind == "DaemonSet" })
	switch roll := d.IntN(100); {
	case index == 0 || roll < 50:
		return "Deployment"
	case roll < 78:
		return "StatefulSet"
	case roll < 91 && !hasDaemonSet:
		return "DaemonSet"
	case roll < 96:
		return "Pod"
	default:
		return "Job"
	}
}

func rolling(surge, unavailable any) map[string]any {
	return map[string]any{"rollingUpdate": map[string]any{"maxSurge": surge, "maxUnavailable": unavailable}}
}

// place gives each pod the emptier of two nodes, which leaves a cluster as uneven as some churn would.
func (d *drawing) place(w *workload) {
	if w.kind == "DaemonSet" {
		w.replicas = len(d.used)
	}
	for range w.replicas {
		allowed := d.Perm(len(d.used))
		if w.antiAffinity || w.kind == "DaemonSet" {
			allowed = slices.DeleteFunc(allowed, func(node int) bool { return slices.Contains(w.nodes, node) })
		}
		node := allowed[0]
		if len(allowed) > 1 && d.used[allowed[1]] < d.used[node] {
			node = allowed[1]
		}
		w.nodes = append(w.nodes, node)
		d.used[node] += w.memory
	}
}

// nodes sizes each node around its pods, no two alike. A drain needs more room than an upgrade to go either way.
func (d *drawing) nodes() []Node {
	fullness := d.between(70, 88)
	if d.drain {
		fullness = d.between(55, 82)
	}
	var nodes []Node
	var sizes []int
	for i, used := range d.used {
		size := max(1024, used*100/(fullness+d.between(-12, 12)))
		size = (size + 63) / 64 * 64
		for slices.Contains(sizes, size) {
			size += 64
		}
		sizes = append(sizes, size)
		d.free = append(d.free, size-used)
		d.zones = append(d.zones, []string{"a", "b", "c"}[i%3])
		nodes = append(nodes, Node{Name: fmt.Sprintf("n%d", i+1), Memory: mebibytes(size), Zone: d.zones[i]})
	}
	return nodes
}

// waiting is a pod that is already in the queue, and takes the first room that a rollout frees.
func (d *drawing) waiting() *workload {
	return &workload{kind: "Deployment", name: "waiting", image: "app:1", replicas: 1, memory: slices.Max(d.free) + 64, cpu: 50}
}

// quota leaves between nothing and a few pods' worth to spare.
func (d *drawing) quota() map[string]any {
	var memory, pods int
	for _, w := range d.workloads {
		memory += w.memory * w.replicas
		pods += w.replicas
	}
	if d.chance(30) {
		return map[string]any{"pods": fmt.Sprint(pods + d.between(0, 3))}
	}
	return map[string]any{"requests.memory": mebibytes(memory + 256*d.between(0, 12))}
}

// upgrade returns the release: each workload untouched, rebuilt, grown or scaled, and now and then a new one.
func (d *drawing) upgrade() []*workload {
	var release []*workload
	mayChange := true
	for _, old := range d.workloads {
		if old.kind == "Job" || old.kind == "Pod" || old.name == "waiting" {
			continue
		}
		w := *old
		roll := d.IntN(100)
		switch {
		case !mayChange:
		case roll < 30:
			w.image = "app:2"
		case roll < 50:
			w.memory += 64 * d.between(1, 10)
		case roll < 70 && w.kind != "DaemonSet":
			w.replicas = max(1, w.replicas+pick(d, -1, 1, 1, mostScaling))
			w.image = pick(d, "app:1", "app:1", "app:2")
		}
		if roll < 70 && d.hasQuota && d.luck == WithoutLuck {
			mayChange = false
		}
		release = append(release, &w)
	}
	if d.chance(15) && mayChange {
		added := &workload{kind: "Deployment", name: "added", image: "app:1", replicas: d.between(1, 3), cpu: 100}
		added.memory = 64 * d.between(4, 16)
		added.class = pick(d, "", "medium", "high")
		release = append(release, added)
	}
	return release
}
