package apiserver

import (
	"encoding/json"

	stats "k8s.io/kubelet/pkg/apis/stats/v1alpha1"
)

// onlyCPUAndMemory mirrors the kubelet's GetCPUAndMemoryStats. It returns a malformed Summary as it is.
func onlyCPUAndMemory(full []byte) []byte {
	var summary stats.Summary
	if json.Unmarshal(full, &summary) != nil {
		return full
	}
	node := &summary.Node
	node.Fs, node.Runtime, node.Rlimit, node.Network = nil, nil, nil, nil
	for i := range summary.Pods {
		pod := &summary.Pods[i]
		pod.VolumeStats, pod.EphemeralStorage, pod.ProcessStats, pod.Network = nil, nil, nil, nil
		for j := range pod.Containers {
			pod.Containers[j].Rootfs, pod.Containers[j].Logs = nil, nil
		}
	}
	short, _ := json.Marshal(summary)
	return short
}
