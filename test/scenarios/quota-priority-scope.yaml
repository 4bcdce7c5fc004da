# A quota that is scoped to a PriorityClass counts only its pods.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
existing:
- apiVersion: v1
  kind: ResourceQuota
  metadata: {name: q}
  spec:
    hard: {pods: "1"}
    scopeSelector: {matchExpressions: [{operator: In, scopeName: PriorityClass, values: [high]}]}
input:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: a}
  spec:
    replicas: 2
    selector: {matchLabels: {app: a}}
    template:
      metadata: {labels: {app: a}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}], priorityClassName: high}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: b}
  spec:
    replicas: 2
    selector: {matchLabels: {app: b}}
    template:
      metadata: {labels: {app: b}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
expect:
  pods: {a app:1 Ready: 1, b app:1 Ready: 2}
