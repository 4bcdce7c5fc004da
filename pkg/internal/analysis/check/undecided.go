package check

import (
	"cmp"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// hiddenBy returns the rules that might have fired, had a part of a node's view been read.
func hiddenBy(part nodeview.Part) []rule {
	onHeadroom := []rule{evicting, lowHeadroom, fragileHead, thinMargin, daemonsOver, defaultKubelet}
	onSettings := []rule{noThreshold, hugepagesFree, softBehindHard, unlikePool}
	onPodsUsage := []rule{fragileHead, exposedHead, exemptUnlimited, nearLimit, thrashing, farOverRequest, cacheAtLimit}
	switch part {
	case nodeview.KubeletHealth:
		return []rule{kubeletSilent}
	case nodeview.KubeletConfig:
		return slices.Concat(onHeadroom, onSettings)
	case nodeview.NodeObject:
		return slices.Concat(onHeadroom, onSettings, []rule{underPressure})
	case nodeview.NodeUsage:
		return slices.Concat(onHeadroom, onPodsUsage, []rule{softBehindHard})
	case nodeview.DisksAndPIDs:
		return []rule{evicting, lowHeadroom, softBehindHard}
	case nodeview.PodList:
		return append(onPodsUsage, noRequest, resizePending, daemonsOver)
	case nodeview.PodsUsage:
		return append(onPodsUsage, daemonsOver)
	}
	return nil
}

// gravestLevel is the most that a rule's findings can be.
func gravestLevel(r rule) report.Level {
	switch r {
	case kubeletSilent, noThreshold, evicting:
		return report.LevelError
	case cacheAtLimit, defaultKubelet:
		return report.LevelNote
	}
	return report.LevelWarning
}

// checkUnread records what cannot be ruled out on a node, so that a failed read cannot pass for a clean bill.
func (c *checker) checkUnread(view *nodeview.View) {
	for _, unread := range view.Unread {
		c.leaveUnread(unread, view.Node.Name)
	}
}

func (c *checker) leaveUnread(unread nodeview.Unread, node string) {
	for _, hidden := range hiddenBy(unread.Part) {
		c.leaveUndecided(hidden, unread.Reason, node)
	}
}

func (c *checker) leaveUndecided(hidden rule, reason, node string) {
	if slices.Contains(c.query.Ignore, hidden.id) {
		return
	}
	at := slices.IndexFunc(c.undecided, func(u report.Undecided) bool { return u.ID == hidden.id && u.Reason == reason })
	if at < 0 {
		at = len(c.undecided)
		c.undecided = append(c.undecided, report.Undecided{ID: hidden.id, Level: gravestLevel(hidden), Reason: reason})
	}
	c.undecided[at].Nodes = slices.Compact(append(c.undecided[at].Nodes, node))
}

func sortUndecided(all []report.Undecided) {
	ids := IDs()
	slices.SortStableFunc(all, func(a, b report.Undecided) int {
		return cmp.Compare(slices.Index(ids, a.ID), slices.Index(ids, b.ID))
	})
}

// MightReach returns the gravest finding at or above a level that cannot be ruled out, or nil.
func MightReach(list *report.FindingList, level report.Level) *report.Undecided {
	if len(list.Undecided) == 0 || gravity(list.Undecided[0].Level) < gravity(level) {
		return nil
	}
	return &list.Undecided[0]
}
