package snapshot

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

// Placement is what a pod tells the scheduler, besides its requests and priority.
type Placement struct {
	NodeSelector labels.Set                        `json:"nodeSelector,omitempty"`
	Affinity     *corev1.Affinity                  `json:"affinity,omitzero"`
	Tolerations  []corev1.Toleration               `json:"tolerations,omitempty"`
	Spread       []corev1.TopologySpreadConstraint `json:"spread,omitempty"`
	HostPorts    []corev1.ContainerPort            `json:"hostPorts,omitempty"`
	NeverPreempt bool                              `json:"neverPreempt,omitzero"`
	// Nominated is the node on which a pending pod has preempted others.
	Nominated string `json:"nominated,omitempty"`
	// Other names what else the pod asks of the scheduler.
	Other []string `json:"other,omitempty"`
}

func newPlacement(from *corev1.Pod) Placement {
	spec := &from.Spec
	p := Placement{
		NodeSelector: spec.NodeSelector,
		Affinity:     spec.Affinity,
		Tolerations:  spec.Tolerations,
		Spread:       spec.TopologySpreadConstraints,
		NeverPreempt: ptr.Deref(spec.PreemptionPolicy, "") == corev1.PreemptNever,
		Nominated:    from.Status.NominatedNodeName,
	}
	addPorts := func(c *corev1.Container) {
		for _, port := range c.Ports {
			if spec.HostNetwork {
				port.HostPort = cmp.Or(port.HostPort, port.ContainerPort)
			}
			if port.HostPort > 0 {
				protocol := cmp.Or(port.Protocol, corev1.ProtocolTCP)
				p.HostPorts = append(p.HostPorts, corev1.ContainerPort{HostPort: port.HostPort, HostIP: port.HostIP, Protocol: protocol})
			}
		}
	}
	for i := range spec.Containers {
		addPorts(&spec.Containers[i])
	}
	for i := range spec.InitContainers {
		if spec.InitContainers[i].RestartPolicy != nil {
			addPorts(&spec.InitContainers[i])
		}
	}
	other := func(asks bool, what string) {
		if asks {
			p.Other = append(p.Other, what)
		}
	}
	other(spec.SchedulerName != "" && spec.SchedulerName != corev1.DefaultSchedulerName, "scheduler "+spec.SchedulerName)
	other(len(spec.SchedulingGates) > 0, "scheduling gates")
	other(len(spec.ResourceClaims) > 0, "resource claims")
	other(spec.SchedulingGroup != nil, "its scheduling group")
	return p
}
