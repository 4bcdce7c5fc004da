# A replacement that tolerates NoSchedule is bound to the dead node, again and again.
command: outage n1
nodes:
- {name: n1, memory: 32768Mi}
- {name: n2, memory: 4096Mi, joinsLate: true}
existing:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: tolerant}
  spec:
    replicas: 1
    selector: {matchLabels: {app: tolerant}}
    template:
      metadata: {labels: {app: tolerant}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 3Gi}}}]
        tolerations:
        - {effect: NoExecute, key: node.kubernetes.io/unreachable, operator: Exists, tolerationSeconds: 10}
        - {effect: NoSchedule, operator: Exists}
expect:
  pods: {tolerant app:1 Terminating: 1, tolerant app:1 Pending: 1}
