# Each kind of owner after a power cut.
command: outage n1
nodes:
- {name: n1, memory: 16384Mi}
- {name: n2, memory: 5120Mi, joinsLate: true}
existing:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 1
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]
        tolerations: [{effect: NoExecute, key: node.kubernetes.io/unreachable, operator: Exists, tolerationSeconds: 10}]
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db}
  spec:
    replicas: 1
    selector: {matchLabels: {app: db}}
    template:
      metadata: {labels: {app: db}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]
        tolerations: [{effect: NoExecute, key: node.kubernetes.io/unreachable, operator: Exists, tolerationSeconds: 10}]
- apiVersion: batch/v1
  kind: Job
  metadata: {name: nobackoff}
  spec:
    backoffLimit: 0
    template:
      metadata: {labels: {app: nobackoff}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]
        restartPolicy: Never
        tolerations: [{effect: NoExecute, key: node.kubernetes.io/unreachable, operator: Exists, tolerationSeconds: 10}]
- apiVersion: batch/v1
  kind: Job
  metadata: {name: waits}
  spec:
    podReplacementPolicy: Failed
    template:
      metadata: {labels: {app: waits}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]
        restartPolicy: Never
        tolerations: [{effect: NoExecute, key: node.kubernetes.io/unreachable, operator: Exists, tolerationSeconds: 10}]
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: tolerant}
  spec:
    replicas: 1
    selector: {matchLabels: {app: tolerant}}
    template:
      metadata: {labels: {app: tolerant}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 3Gi}}}]
        tolerations:
        - {effect: NoExecute, key: node.kubernetes.io/unreachable, operator: Exists, tolerationSeconds: 10}
        - {effect: NoSchedule, operator: Exists}
expect:
  pods:
    db app:1 Terminating: 1
    nobackoff app:1 Terminating: 1
    tolerant app:1 Terminating: 1
    tolerant app:1 Ready: 1
    waits app:1 Terminating: 1
    web app:1 Terminating: 1
    web app:1 Ready: 1
