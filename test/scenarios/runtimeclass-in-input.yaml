# A RuntimeClass in the input admits the pods that name it.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
input:
- {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: nvidia}, handler: nvidia}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 1
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}], runtimeClassName: nvidia}
expect:
  pods: {web app:1 Ready: 1}
