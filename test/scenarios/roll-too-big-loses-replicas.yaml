# A rollout that stalls has already given up its maxUnavailable.
command: fit -f INPUT
nodes:
- {name: n1, memory: 6144Mi}
- {name: n2, memory: 6144Mi}
existing:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 8
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
placement: {web: [n1, n1, n1, n1, n2, n2, n2, n2]}
input:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 8
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: c, image: app:2, resources: {requests: {memory: 7Gi}}}]}
expect:
  pods: {web app:2 Pending: 4, web app:1 Ready: 6}
