package scenario

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// sidecar is a pod's second container. Sizes are in MiB.
type sidecar struct{ memory, limit, uses int }

// DrawExposed returns a cluster in which some workloads use more than they request. In every third, one of them has all but
// filled a node. As in the lab's image, a container's first argument is the MiB that it holds.
func DrawExposed(seed uint64) *Scenario {
	d := &drawing{Rand: rand.New(rand.NewPCG(seed, 1)), luck: WithLuck}
	d.used = make([]int, d.between(3, 5))
	for i := range d.between(4, 7) {
		w := d.workload(i)
		d.drawUsage(w)
		d.place(w)
		d.workloads = append(d.workloads, w)
	}
	s := &Scenario{Name: fmt.Sprintf("seed%d", seed), Command: "plan", Placement: map[string][]string{}}
	s.Nodes = d.nodesAroundUsage()
	if seed%3 == 0 {
		d.addLeaker()
	}
	d.populate(s)
	if d.chance(25) {
		s.Existing = append(s.Existing, quotaObject(fields{"requests.memory": mebibytes(d.requested() + 256*d.between(0, 12))}))
	}
	if d.chance(20) {
		// A maximum is also the default limit, so it is above every request.
		most := fields{"type": "Container", "max": fields{"memory": mebibytes(64 * d.between(25, 40))}}
		s.Existing = append(s.Existing, object("v1", "LimitRange", fields{"name": "team"}, fields{"limits": []fields{most}}))
	}
	return s
}

func (d *drawing) drawUsage(w *workload) {
	w.uses = w.memory * d.between(40, 95) / 100
	if d.chance(50) {
		w.uses = w.memory * d.between(105, 170) / 100
	}
	if d.chance(40) {
		w.limit = max(w.memory, w.uses*d.between(105, 160)/100)
	}
	if d.chance(30) {
		w.sidecar = &sidecar{memory: 32, limit: pick(d, 0, 64, 128), uses: d.between(10, 60)}
	}
}

// weight returns what one pod requests and uses.
func (w *workload) weight() (requests, uses int) {
	if w.sidecar == nil {
		return w.memory, w.uses
	}
	return w.memory + w.sidecar.memory, w.uses + w.sidecar.uses
}

func (d *drawing) requested() (total int) {
	for _, w := range d.workloads {
		requests, _ := w.weight()
		total += requests * w.replicas
	}
	return total
}

// nodesAroundUsage sizes each node around the larger of what its pods request and use, and leaves its headroom in free.
func (d *drawing) nodesAroundUsage() (nodes []Node) {
	requested, used := make([]int, len(d.used)), make([]int, len(d.used))
	for _, w := range d.workloads {
		requests, uses := w.weight()
		for _, node := range w.nodes {
			requested[node] += requests
			used[node] += uses
		}
	}
	fullness := d.between(50, 80)
	for i := range d.used {
		size := max(2048, max(requested[i], used[i])*100/(fullness+d.between(-10, 10)))
		d.free = append(d.free, size-used[i])
		d.zones = append(d.zones, []string{"a", "b", "c"}[i%3])
		nodes = append(nodes, Node{Name: fmt.Sprintf("n%d", i+1), Memory: mebibytes(size), Zone: d.zones[i]})
	}
	return nodes
}

func (d *drawing) addLeaker() {
	node := slices.Index(d.free, slices.Max(d.free))
	leaker := &workload{kind: "Deployment", name: "leaker", image: "app:1", replicas: 1, memory: 128, cpu: 50, nodes: []int{node}}
	leaker.uses = d.free[node] - d.between(60, 200)
	leaker.class = pick(d, "", "high")
	d.workloads = append(d.workloads, leaker)
}
