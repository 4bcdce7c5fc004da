# A LimitRange's default limit becomes the request, and refuses a larger one.
command: fit -f INPUT
nodes:
- {name: n1, memory: 2048Mi}
existing:
- {apiVersion: v1, kind: LimitRange, metadata: {name: lr}, spec: {limits: [{default: {memory: 1Gi}, type: Container}]}}
input:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: a}
  spec:
    replicas: 3
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: c, image: app:1, resources: {}}]}}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: b}
  spec:
    replicas: 1
    selector: {matchLabels: {app: b}}
    template:
      metadata: {labels: {app: b}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1500Mi}}}]}
expect:
  pods: {a app:1 Pending: 1, a app:1 Ready: 2}
