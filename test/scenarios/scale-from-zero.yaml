# A Deployment at zero comes back with a new template.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 4096Mi}
existing:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 0
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
input:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 3
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: c, image: app:2, resources: {requests: {memory: 3Gi}}}]}
expect:
  pods: {web app:2 Pending: 1, web app:2 Ready: 2}
