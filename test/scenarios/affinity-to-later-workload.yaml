# Pods wait for a workload that comes later in the input.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 4096Mi}
input:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 2
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - {labelSelector: {matchLabels: {app: redis}}, topologyKey: kubernetes.io/hostname}
        containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: redis}
  spec:
    replicas: 1
    selector: {matchLabels: {app: redis}}
    template:
      metadata: {labels: {app: redis}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
expect:
  pods: {redis app:1 Ready: 1, web app:1 Ready: 2}
