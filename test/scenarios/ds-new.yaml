# A DaemonSet skips a tainted node, tolerates a cordon, and is Pending on a small node.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 4096Mi}
- {name: n3, memory: 4096Mi, taint: gpu}
- {name: n4, memory: 4096Mi, cordoned: true}
- {name: n5, memory: 500Mi}
input:
- apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: agent}
  spec:
    selector: {matchLabels: {app: agent}}
    template:
      metadata: {labels: {app: agent}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
expect:
  pods: {agent app:1 Ready: 3, agent app:1 Pending: 1}
