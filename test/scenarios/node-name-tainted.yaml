# A pod that names its node skips the scheduler, and so a NoSchedule taint.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi, taint: node-role.kubernetes.io/control-plane}
input:
- apiVersion: v1
  kind: Pod
  metadata: {name: p, labels: {app: p}}
  spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}], nodeName: n1}
expect:
  pods: {p app:1 Ready: 1}
