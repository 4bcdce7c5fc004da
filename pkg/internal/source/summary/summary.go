// Package summary decodes a kubelet's /stats/summary, from a live kubelet or from a dump, and keeps the fields that we use.
package summary

import (
	"bytes"
	"errors"
	"strings"
	"time"

	"github.com/goccy/go-json"
	"k8s.io/apimachinery/pkg/types"
	statsapi "k8s.io/kubelet/pkg/apis/stats/v1alpha1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/kubeapi"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// MaxBytes is the most that is read of one Summary.
const MaxBytes = 15 * units.Mi

// maxSummaryObjects is ten times what a node with 250 pods reports.
const maxSummaryObjects = 100_000

// wireSummary is the tenth of statsapi.Summary that we keep. Decoding the rest would dominate
// the time taken on a large cluster.
type wireSummary struct {
	Node *struct {
		Name   string      `json:"nodeName"`
		Memory *wireMemory `json:"memory"`
		Swap   wireSwap    `json:"swap"`
		CPU    struct {
			PSI struct {
				Some struct {
					Total uint64 `json:"total"`
				} `json:"some"`
			} `json:"psi"`
		} `json:"cpu"`
		SystemContainers []struct {
			Name    string      `json:"name"`
			Memory  *wireMemory `json:"memory"`
			Started time.Time   `json:"startTime"`
		} `json:"systemContainers"`
		Fs      *wireFilesystem `json:"fs"`
		Runtime struct {
			ImageFs     *wireFilesystem `json:"imageFs"`
			ContainerFs *wireFilesystem `json:"containerFs"`
		} `json:"runtime"`
		Rlimit struct {
			MaxPID  *int64 `json:"maxpid"`
			Running *int64 `json:"curproc"`
		} `json:"rlimit"`
	} `json:"node"`
	Pods []wirePod `json:"pods"`
}

type wireMemory struct {
	Time       time.Time `json:"time"`
	Available  *uint64   `json:"availableBytes"`
	WorkingSet *uint64   `json:"workingSetBytes"`
	Usage      *uint64   `json:"usageBytes"`
	RSS        uint64    `json:"rssBytes"`
	PSI        wirePSI   `json:"psi"`
}

type wirePSI struct {
	Some struct {
		LastMinute float64 `json:"avg60"`
	} `json:"some"`
}

type wireSwap struct {
	Available uint64 `json:"swapAvailableBytes"`
	Usage     uint64 `json:"swapUsageBytes"`
}

type wireFilesystem struct {
	Available  *uint64 `json:"availableBytes"`
	Capacity   *uint64 `json:"capacityBytes"`
	InodesFree *uint64 `json:"inodesFree"`
	Inodes     *uint64 `json:"inodes"`
}

type wireUse struct {
	Name   string `json:"name"`
	Bytes  uint64 `json:"usedBytes"`
	Inodes uint64 `json:"inodesUsed"`
}

type wirePod struct {
	PodRef struct {
		UID types.UID `json:"uid"`
	} `json:"podRef"`
	Memory struct {
		Time       time.Time `json:"time"`
		WorkingSet *uint64   `json:"workingSetBytes"`
		RSS        uint64    `json:"rssBytes"`
		PSI        wirePSI   `json:"psi"`
	} `json:"memory"`
	Swap       wireSwap `json:"swap"`
	Containers []struct {
		Name   string `json:"name"`
		Memory struct {
			WorkingSet *uint64 `json:"workingSetBytes"`
			RSS        uint64  `json:"rssBytes"`
		} `json:"memory"`
		Swap   wireSwap `json:"swap"`
		Rootfs wireUse  `json:"rootfs"`
		Logs   wireUse  `json:"logs"`
	} `json:"containers"`
	Volumes []wireUse `json:"volume"`
	Storage struct {
		Bytes *uint64 `json:"usedBytes"`
	} `json:"ephemeral-storage"`
	Processes struct {
		Count *uint64 `json:"process_count"`
	} `json:"process_stats"`
}

// Decode decodes a Summary. asked is the node from which the Summary was requested.
func Decode(body []byte, asked string) (*snapshot.Summary, error) {
	if bytes.Count(body, []byte("{")) > maxSummaryObjects {
		return nil, kubeapi.TooLargeError("100,000 entries")
	}
	var wire wireSummary
	// Most of a Summary is skipped, which this library does more than twice as fast as the one that the rest of the project uses.
	if err := json.Unmarshal(body, &wire); err != nil {
		return nil, err
	}
	node := wire.Node
	if node == nil {
		return nil, errors.New("it has no node statistics")
	}
	summary := &snapshot.Summary{
		Node:        node.Memory.trim(),
		Swap:        snapshot.Swap{Used: int64(node.Swap.Usage), Free: int64(node.Swap.Available)},
		NodeFS:      node.Fs.trim(),
		ImageFS:     node.Runtime.ImageFs.trim(),
		ContainerFS: node.Runtime.ContainerFs.trim(),
		Pods:        make([]snapshot.PodStats, len(wire.Pods)),
	}
	// A kubelet may report its host name in mixed case, but a Node's name is in lower case.
	if !strings.EqualFold(node.Name, asked) {
		summary.OtherNode = kubeapi.OneLine(node.Name)
	}
	for i := range wire.Pods {
		summary.Pods[i] = wire.Pods[i].trim()
	}
	// Some kubelets report zeros if the kernel has no PSI. With PSI, the total CPU wait since boot is always above zero.
	if node.Memory != nil && node.CPU.PSI.Some.Total > 0 {
		summary.Stall = new(node.Memory.PSI.Some.LastMinute)
	}
	if node.Rlimit.MaxPID != nil && node.Rlimit.Running != nil {
		summary.PIDs = &snapshot.PIDs{Max: *node.Rlimit.MaxPID, Running: *node.Rlimit.Running}
	}
	for _, c := range node.SystemContainers {
		switch c.Name {
		case statsapi.SystemContainerPods:
			summary.PodsCgroup = c.Memory.trim()
		case statsapi.SystemContainerKubelet:
			summary.Kubelet = c.Memory.trim()
			summary.KubeletStarted = c.Started.UTC()
		case statsapi.SystemContainerRuntime:
			summary.Runtime = c.Memory.trim()
		case statsapi.SystemContainerWindowsGlobalCommitMemory:
			summary.Commit = c.Memory.trim()
		}
	}
	return summary, nil
}

func (m *wireMemory) trim() *snapshot.Memory {
	if m == nil {
		return nil
	}
	return &snapshot.Memory{
		Time:       m.Time.UTC(),
		Available:  signed(m.Available),
		WorkingSet: signed(m.WorkingSet),
		Usage:      signed(m.Usage),
		RSS:        int64(m.RSS),
	}
}

func (f *wireFilesystem) trim() *snapshot.Filesystem {
	if f == nil {
		return nil
	}
	return &snapshot.Filesystem{
		Available:  signed(f.Available),
		Capacity:   signed(f.Capacity),
		InodesFree: signed(f.InodesFree),
		Inodes:     signed(f.Inodes),
	}
}

func (u wireUse) trim() snapshot.DiskUse {
	return snapshot.DiskUse{Bytes: int64(u.Bytes), Inodes: int64(u.Inodes)}
}

func (p *wirePod) trim() snapshot.PodStats {
	stats := snapshot.PodStats{
		UID:        p.PodRef.UID,
		Time:       p.Memory.Time.UTC(),
		WorkingSet: signed(p.Memory.WorkingSet),
		RSS:        int64(p.Memory.RSS),
		Swapped:    int64(p.Swap.Usage),
		Stall:      p.Memory.PSI.Some.LastMinute,
		Storage:    signed(p.Storage.Bytes),
		Processes:  signed(p.Processes.Count),
	}
	for _, c := range p.Containers {
		stats.Containers = append(stats.Containers, snapshot.ContainerStats{
			Name:       c.Name,
			WorkingSet: signed(c.Memory.WorkingSet),
			RSS:        int64(c.Memory.RSS),
			Swapped:    int64(c.Swap.Usage),
			Rootfs:     c.Rootfs.trim(),
			Logs:       c.Logs.trim(),
		})
	}
	for _, v := range p.Volumes {
		stats.Volumes = append(stats.Volumes, snapshot.VolumeStats{Name: v.Name, Used: v.trim()})
	}
	return stats
}

// signed casts as the kubelet does. A cgroup over its limit reports nearly 2^64 bytes available, meaning a negative amount.
func signed(n *uint64) *int64 {
	if n == nil {
		return nil
	}
	return new(int64(*n))
}
