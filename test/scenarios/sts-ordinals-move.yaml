# The first ordinal moves, so pods come and go although the template and the replicas stay.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 4096Mi}
existing:
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db}
  spec:
    replicas: 2
    selector: {matchLabels: {app: db}}
    template:
      metadata: {labels: {app: db}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
placement: {db: [n1, n2]}
input:
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db}
  spec:
    replicas: 2
    ordinals: {start: 1}
    selector: {matchLabels: {app: db}}
    template:
      metadata: {labels: {app: db}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
expect:
  pods: {db app:1 Ready: 2}
