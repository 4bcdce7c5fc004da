# A StatefulSet shrinks, and then rolls into the room.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
existing:
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db}
  spec:
    replicas: 3
    selector: {matchLabels: {app: db}}
    template:
      metadata: {labels: {app: db}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
placement: {db: [n1, n1, n1]}
input:
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db}
  spec:
    replicas: 1
    selector: {matchLabels: {app: db}}
    template:
      metadata: {labels: {app: db}}
      spec: {containers: [{name: c, image: app:2, resources: {requests: {memory: 3Gi}}}]}
expect:
  pods: {db app:2 Ready: 1}
