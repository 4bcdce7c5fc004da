# A DaemonSet on the host's network tolerates a node with no network.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 4096Mi, taint: node.kubernetes.io/network-unavailable}
input:
- apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: cni}
  spec:
    selector: {matchLabels: {app: cni}}
    template:
      metadata: {labels: {app: cni}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}], hostNetwork: true}
expect:
  pods: {cni app:1 Ready: 2}
