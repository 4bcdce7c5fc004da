# A replacement preempts a pod on the surviving node.
command: outage n1 --drain
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 1024Mi}
existing:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 1
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}], priorityClassName: high}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: low}
  spec:
    replicas: 1
    selector: {matchLabels: {app: low}}
    template:
      metadata: {labels: {app: low}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
placement: {low: [n2], web: [n1]}
expect:
  pods: {low app:1 Pending: 1, web app:1 Ready: 1}
  victims: {low: 1}
  leastReady: 0
