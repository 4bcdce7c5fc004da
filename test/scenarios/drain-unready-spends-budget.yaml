# Evicting an unready pod spends nothing of a budget.
command: outage n1 --drain
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 1024Mi}
existing:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 3
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: b}
  spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}
placement: {web: [n1, n1, n2]}
unready: {web: n1}
expect:
  pods: {web app:1 Pending: 2, web app:1 Ready: 1}
  leastReady: 1
