# A DaemonSet deletes first, so its host port is free.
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
      spec:
        containers: [{name: c, image: app:1, ports: [{containerPort: 9100}], resources: {requests: {memory: 1Gi}}}]
        hostNetwork: true
input:
- apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: agent}
  spec:
    selector: {matchLabels: {app: agent}}
    template:
      metadata: {labels: {app: agent}}
      spec:
        containers: [{name: c, image: app:2, ports: [{containerPort: 9100}], resources: {requests: {memory: 1Gi}}}]
        hostNetwork: true
expect:
  pods: {agent app:2 Ready: 2}
