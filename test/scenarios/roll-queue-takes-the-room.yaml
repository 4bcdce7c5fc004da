# A pod that was already waiting takes the room that the rollout frees.
command: fit -f INPUT
nodes:
- {name: n1, memory: 2048Mi}
existing:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 2
    selector: {matchLabels: {app: web}}
    strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: waiting}
  spec:
    replicas: 2
    selector: {matchLabels: {app: waiting}}
    template:
      metadata: {labels: {app: waiting}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
placement: {web: [n1, n1]}
input:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 2
    selector: {matchLabels: {app: web}}
    strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: c, image: app:2, resources: {requests: {memory: 1Gi}}}]}
expect:
  pods: {waiting app:1 Ready: 1, waiting app:1 Pending: 1, web app:1 Ready: 1, web app:2 Pending: 1}
