package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// poolMember is a node with its eviction settings, each in words.
type poolMember struct {
	name     string
	settings []string
}

func (c *checker) joinPool(view *nodeview.View) {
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

// checkPools finds the nodes that differ from most of their pool.
func (c *checker) checkPools() {
	for pool, members := range c.pools {
		usual, count := majority(members)
		if count == 0 {
			continue
		}
		for _, member := range members {
			if !slices.Equal(member.settings, usual) {
				text := fmt.Sprintf("has %s, where %d of the %d nodes of %s have %s",
					onlyIn(member.settings, usual), count, len(members), pool, onlyIn(usual, member.settings))
				c.addNode(unlikePool, member.name, fact(text))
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

func onlyIn(these, those []string) string {
	extra := slices.DeleteFunc(slices.Clone(these), func(s string) bool { return slices.Contains(those, s) })
	return cmp.Or(strings.Join(extra, ", "), "no such setting")
}
