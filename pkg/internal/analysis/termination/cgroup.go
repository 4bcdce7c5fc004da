package termination

import (
	"cmp"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// The parts of a cgroup's path, under the cgroupfs driver and under systemd's.
var (
	podInPath       = regexp.MustCompile(`pod([0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}|[0-9a-f]{32})(?:\.slice)?`)
	containerInPath = regexp.MustCompile(`([0-9a-f]{64})(?:\.scope)?(?:/.*)?$`)
	podsCgroup      = regexp.MustCompile(`kubepods(?:[-/](?:burstable|besteffort))?(?:\.slice)?/?$`)
)

// podUID is that of the pod whose process was killed, or "".
func (k *oomKill) podUID() types.UID {
	found := podInPath.FindAllStringSubmatch(cmp.Or(k.victimIn, k.ranOut), -1)
	if len(found) == 0 {
		return ""
	}
	return types.UID(strings.ReplaceAll(found[len(found)-1][1], "_", "-"))
}

// containerID is that of the container whose process was killed, or "".
func (k *oomKill) containerID() string {
	path := cmp.Or(k.victimIn, k.ranOut)
	if places := podInPath.FindAllStringIndex(path, -1); len(places) > 0 {
		path = path[places[len(places)-1][1]:]
	}
	if match := containerInPath.FindStringSubmatch(path); match != nil {
		return match[1]
	}
	return ""
}

// cgroup says what ran out. It is "" if the report says only that some cgroup did.
func (k *oomKill) cgroup() report.Cgroup {
	places := podInPath.FindAllStringIndex(k.ranOut, -1)
	switch {
	case k.global, k.ranOut == "/":
		return report.CgroupNode
	case k.ranOut == "":
		return ""
	case podsCgroup.MatchString(k.ranOut):
		return report.CgroupPods
	case len(places) == 0 && k.podUID() != "":
		// A node that is itself a container, as under kind, has a limit above that of its pods.
		return report.CgroupNode
	case len(places) > 0 && strings.Trim(k.ranOut[places[len(places)-1][1]:], "/") == "":
		return report.CgroupPod
	}
	return report.CgroupContainer
}

// isOutsidePods reports whether the process is known to have been in no pod.
func (k *oomKill) isOutsidePods() bool {
	return k.victimIn != "" && k.podUID() == "" && !strings.Contains(k.victimIn, "kubepods")
}
