# A DaemonSet rounds maxUnavailable up.
command: fit -f INPUT
nodes:
- {name: n1, memory: 2048Mi}
- {name: n2, memory: 2048Mi}
- {name: n3, memory: 2048Mi}
- {name: n4, memory: 2048Mi}
- {name: n5, memory: 2048Mi}
existing:
- apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: agent}
  spec:
    selector: {matchLabels: {app: agent}}
    template:
      metadata: {labels: {app: agent}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
    updateStrategy: {rollingUpdate: {maxUnavailable: 25%}}
input:
- apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: agent}
  spec:
    selector: {matchLabels: {app: agent}}
    template:
      metadata: {labels: {app: agent}}
      spec: {containers: [{name: c, image: app:2, resources: {requests: {memory: 3Gi}}}]}
    updateStrategy: {rollingUpdate: {maxUnavailable: 25%}}
expect:
  pods: {agent app:2 Pending: 2, agent app:1 Ready: 3}
