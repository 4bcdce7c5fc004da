# A LimitRange refuses by ratio, and by the pod's total.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
existing:
- apiVersion: v1
  kind: LimitRange
  metadata: {name: lr}
  spec: {limits: [{maxLimitRequestRatio: {memory: "2"}, type: Container}, {max: {memory: 2Gi}, type: Pod}]}
input:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: a}
  spec:
    replicas: 1
    selector: {matchLabels: {app: a}}
    template:
      metadata: {labels: {app: a}}
      spec: {containers: [{name: c, image: app:1, resources: {limits: {memory: 1000Mi}, requests: {memory: 500Mi}}}]}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: b}
  spec:
    replicas: 1
    selector: {matchLabels: {app: b}}
    template:
      metadata: {labels: {app: b}}
      spec: {containers: [{name: c, image: app:1, resources: {limits: {memory: 1Gi}, requests: {memory: 100Mi}}}]}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: c}
  spec:
    replicas: 1
    selector: {matchLabels: {app: c}}
    template:
      metadata: {labels: {app: c}}
      spec: {containers: [{name: c, image: app:1, resources: {limits: {memory: 3Gi}, requests: {memory: 2Gi}}}]}
expect:
  pods: {a app:1 Ready: 1}
