# An autoscaler that exists takes back the replicas over its maximum.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 4096Mi}
existing:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 2
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {name: web}
  spec: {maxReplicas: 3, minReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
placement: {web: [n1, n2]}
input:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 12
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
expect:
  pods: {web app:1 Ready: 3}
