# A budget paces the drain, so that one replica stays ready.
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
      metadata: {annotations: {start: "1"}, labels: {app: web}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: b}
  spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}
placement: {web: [n1, n1]}
expect:
  pods: {web app:1 Ready: 2}
  leastReady: 1
