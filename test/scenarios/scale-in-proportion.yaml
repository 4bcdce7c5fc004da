# An autoscaler raises a Deployment whose rollout is stuck, and both ReplicaSets grow.
command: fit -f INPUT
nodes:
- {name: n1, memory: 8192Mi}
existing:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 4
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 256Mi}}}]
placement: {web: [n1, n1, n1, n1]}
input:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 4
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec:
        containers: [{name: c, image: app:2, resources: {requests: {memory: 9Gi}}}]
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {name: web}
  spec: {maxReplicas: 20, minReplicas: 12, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
expect:
  pods: {web app:1 Ready: 9, web app:2 Pending: 6}
