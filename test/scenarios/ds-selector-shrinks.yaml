# A DaemonSet leaves the nodes that it no longer selects.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 4096Mi}
existing:
- apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: agent}
  spec:
    selector: {matchLabels: {app: agent}}
    template:
      metadata: {labels: {app: agent}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
input:
- apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: agent}
  spec:
    selector: {matchLabels: {app: agent}}
    template:
      metadata: {labels: {app: agent}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}], nodeSelector: {kubernetes.io/hostname: n1}}
expect:
  pods: {agent app:1 Ready: 1}
