# A parallel StatefulSet makes all its pods.
command: fit -f INPUT
nodes:
- {name: n1, memory: 2048Mi}
input:
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db}
  spec:
    replicas: 4
    podManagementPolicy: Parallel
    selector: {matchLabels: {app: db}}
    template:
      metadata: {labels: {app: db}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
expect:
  pods: {db app:1 Ready: 2, db app:1 Pending: 2}
