//go:build cluster

package harness

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

// NodeSpec describes a guest to boot.
type NodeSpec struct {
	Name      string
	MemoryMiB int
	// KubeletConfig is YAML that is added to the lab's KubeletConfiguration.
	KubeletConfig string
	KubeletFlags  string
	// BeforeKubelet is a shell line that the guest runs first.
	BeforeKubelet string
	// StaticPods appear in the API as NAME-NODE.
	StaticPods []*corev1.Pod
}

// Node is a guest with its own kernel and kubelet.
type Node struct {
	Name string
	Lab  *Lab
}

// BootNode returns once the node is Ready. Several nodes may boot at once.
func (l *Lab) BootNode(t *testing.T, spec NodeSpec) *Node {
	t.Helper()
	config := filepath.Join(t.TempDir(), "kubelet.yaml")
	writeFile(t, config, []byte(spec.KubeletConfig+"\n"))
	env := []string{"LAB_KUBELET_FLAGS=" + spec.KubeletFlags, "LAB_BEFORE_KUBELET=" + spec.BeforeKubelet}
	if len(spec.StaticPods) > 0 {
		dir := t.TempDir()
		for _, pod := range spec.StaticPods {
			writeFile(t, filepath.Join(dir, pod.Name+".json"), encode(t, pod))
		}
		env = append(env, "LAB_STATIC_PODS="+dir)
	}
	l.numbering.Lock()
	l.nodes = append(l.nodes, spec.Name)
	number := len(l.nodes)
	l.numbering.Unlock()
	l.must(t, call{env: env, args: []string{"node", spec.Name, strconv.Itoa(number), strconv.Itoa(spec.MemoryMiB), config}})
	return &Node{Name: spec.Name, Lab: l}
}

// Freeze makes the node hang, as one that is out of memory does.
func (n *Node) Freeze(t *testing.T) {
	t.Helper()
	n.Lab.must(t, call{args: []string{"freeze", n.Name}})
}

// Thaw lets a frozen node run again.
func (n *Node) Thaw(t *testing.T) {
	t.Helper()
	n.Lab.must(t, call{args: []string{"thaw", n.Name}})
}

// PowerOff ends the node without telling the cluster.
func (n *Node) PowerOff(t *testing.T) {
	t.Helper()
	n.Lab.must(t, call{args: []string{"stop", n.Name}})
}

// Reboot cuts the power, and returns once the kubelet has reported its new boot.
func (n *Node) Reboot(t *testing.T) {
	t.Helper()
	n.Lab.must(t, call{args: []string{"reboot", n.Name}})
}

func writeFile(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}
