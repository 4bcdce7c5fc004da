//go:build cluster

package harness

import (
	"regexp"
	"strings"
	"testing"
)

// Older kubelets log pods=[a/b c/d], newer ones pods=["a/b","c/d"].
var rankingLine = regexp.MustCompile(`pods ranked for eviction" pods=\[([^\]\n]*)\]`)

// Rankings returns each eviction order that the kubelet has logged, oldest first.
// An order holds pod keys, exempt pods included.
func (n *Node) Rankings(t *testing.T) [][]string {
	t.Helper()
	var rankings [][]string
	for _, match := range rankingLine.FindAllStringSubmatch(n.Lab.Log(t, n.Name), -1) {
		rankings = append(rankings, strings.FieldsFunc(match[1], func(r rune) bool { return strings.ContainsRune(`", `, r) }))
	}
	return rankings
}

// CgroupKills counts the kernel's lines about a kill at a cgroup's limit, which share the console with the kubelet's log.
func (n *Node) CgroupKills(t *testing.T) int {
	t.Helper()
	return strings.Count(n.Lab.Log(t, n.Name), "Memory cgroup out of memory: Killed process")
}
