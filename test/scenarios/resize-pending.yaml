# A pod that is being shrunk holds its old room until the kubelet has done it.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
existing:
- apiVersion: v1
  kind: Pod
  metadata: {name: p, labels: {app: p}}
  spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 3Gi}}}]}
placement: {p: [n1]}
resized: {workload: p, memory: 1Gi, inProgress: true}
input:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 2
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
expect:
  pods: {p app:1 Ready: 1, web app:1 Pending: 1, web app:1 Ready: 1}
