package check

import (
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// poolMember is a node with its reservation and thresholds, each as text so that nodes can be compared.
type poolMember struct {
	name     string
	settings []string
}

func (c *checker) addToPool(view *nodeview.View) {
	if pool := view.Node.Pool(); pool != "" {
		c.pools[pool] = append(c.pools[pool], poolMember{name: view.Node.Name, settings: settingsOf(view.Thresholds.Policy)})
	}
}

func settingsOf(policy *eviction.Policy) []string {
	settings := []string{units.Exact(policy.Reserved()) + " reserved"}
	for _, t := range policy.Thresholds {
		if t.Implicit {
			continue
		}
		setting := string(t.Signal) + "<" + string(t.Setting)
		if !t.Hard() {
			setting = "soft " + setting
		}
		settings = append(settings, setting)
	}
	return settings
}

// checkPools finds the nodes whose settings differ from those of most nodes in their node pool.
func (c *checker) checkPools() {
	for pool, members := range c.pools {
		usual, count := majority(members)
		if count == 0 {
			continue
		}
		for _, member := range members {
			if !slices.Equal(member.settings, usual) {
				seen := message.FindingUnlikePool(onlyIn(member.settings, usual), count, len(members), pool, onlyIn(usual, member.settings))
				c.addNode(unlikePool, member.name, fact(seen))
			}
		}
	}
}

// majority returns the settings that more than half of the members share, or a count of zero.
func majority(members []poolMember) (settings []string, count int) {
	counts := map[string]int{}
	for _, member := range members {
		key := strings.Join(member.settings, "\n")
		counts[key]++
		if 2*counts[key] > len(members) {
			settings, count = member.settings, counts[key]
		}
	}
	return settings, count
}

func onlyIn(these, those []string) []string {
	return slices.DeleteFunc(slices.Clone(these), func(s string) bool { return slices.Contains(those, s) })
}
