# An autoscaler raises the replicas to its minimum.
command: fit -f INPUT
nodes:
- {name: n1, memory: 2048Mi}
input:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {name: web}
  spec: {maxReplicas: 8, minReplicas: 4, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
expect:
  pods: {web app:1 Pending: 2, web app:1 Ready: 2}
