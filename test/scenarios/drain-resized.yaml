# A replacement has its template's request, and not that of the pod that was resized.
command: outage n1 --drain
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 2048Mi}
existing:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 1
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
placement: {web: [n1]}
resized: {workload: web, memory: 3Gi}
expect:
  pods: {web app:1 Ready: 1}
  leastReady: 0
