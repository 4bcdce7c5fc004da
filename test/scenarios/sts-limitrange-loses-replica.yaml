# A StatefulSet deletes a pod whose successor is then refused.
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
- {apiVersion: v1, kind: LimitRange, metadata: {name: lr}, spec: {limits: [{max: {memory: 2Gi}, type: Container}]}}
placement: {db: [n1, n2]}
input:
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db}
  spec:
    replicas: 2
    selector: {matchLabels: {app: db}}
    template:
      metadata: {labels: {app: db}}
      spec: {containers: [{name: c, image: app:2, resources: {limits: {memory: 3Gi}}}]}
expect:
  pods: {db app:1 Ready: 1}
