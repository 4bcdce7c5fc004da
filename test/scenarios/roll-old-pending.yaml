# Old Pending pods go first. The input has no replicas, so the four stay.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
existing:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 4
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 2Gi}}}]}
placement: {web: [n1, n1]}
input:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: c, image: app:2, resources: {requests: {memory: 1500Mi}}}]}
expect:
  pods: {web app:2 Pending: 2, web app:1 Pending: 1, web app:1 Ready: 2}
