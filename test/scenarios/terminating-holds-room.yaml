# A terminating pod's room comes free.
command: fit -f INPUT
nodes:
- {name: n1, memory: 2048Mi}
existing:
- apiVersion: v1
  kind: Pod
  metadata: {name: old, annotations: {stop: "5"}, labels: {app: old}}
  spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 2Gi}}}]}
placement: {old: [n1]}
terminating: old
input:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 1
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
expect:
  pods: {web app:1 Ready: 1}
