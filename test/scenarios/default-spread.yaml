# The default spreading outweighs one much larger node.
command: fit -f INPUT
nodes:
- {name: n1, memory: 32768Mi, zone: a}
- {name: n2, memory: 8192Mi, zone: b}
- {name: n3, memory: 8192Mi, zone: c}
input:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 6
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
expect:
  pods: {web app:1 Ready: 6}
