# A LimitRange of the release gives its pods their size.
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
      spec: {containers: [{name: c, image: app:1, resources: {}}]}
placement: {web: [n1, n2]}
input:
- apiVersion: v1
  kind: LimitRange
  metadata: {name: sizes}
  spec: {limits: [{type: Container, default: {memory: 3Gi}}]}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 3
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: c, image: app:2, resources: {}}]}
expect:
  pods: {web app:1 Ready: 1, web app:2 Pending: 1, web app:2 Ready: 2}
