# A pod under two budgets cannot be evicted.
command: outage n1 --drain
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
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: a}
  spec: {maxUnavailable: 2, selector: {matchLabels: {app: web}}}
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: b}
  spec: {maxUnavailable: 2, selector: {matchLabels: {app: web}}}
placement: {web: [n1, n1]}
expect:
  pods: {web app:1 Ready: 2}
  drainBlocked: true
  leastReady: 2
