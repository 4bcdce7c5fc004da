# Old pods hold their room while they stop, so each new one preempts.
command: fit -f INPUT
nodes:
- {name: n1, memory: 8192Mi}
existing:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 3
    selector: {matchLabels: {app: web}}
    template:
      metadata: {annotations: {stop: "5"}, labels: {app: web}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}], priorityClassName: high}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: batch}
  spec:
    replicas: 5
    selector: {matchLabels: {app: batch}}
    template:
      metadata: {labels: {app: batch}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
placement: {batch: [n1, n1, n1, n1, n1], web: [n1, n1, n1]}
input:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 3
    selector: {matchLabels: {app: web}}
    template:
      metadata: {annotations: {stop: "5"}, labels: {app: web}}
      spec: {containers: [{name: c, image: app:2, resources: {requests: {memory: 1Gi}}}], priorityClassName: high}
expect:
  pods: {batch app:1 Ready: 5, web app:2 Ready: 3}
  victims: {batch: 3}
