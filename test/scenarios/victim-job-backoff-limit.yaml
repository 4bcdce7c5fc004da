# A preempted Job that may not retry is lost.
command: fit -f INPUT
nodes:
- {name: n1, memory: 2048Mi}
- {name: n2, memory: 2048Mi, labels: {x: "y"}}
existing:
- apiVersion: batch/v1
  kind: Job
  metadata: {name: train}
  spec:
    backoffLimit: 0
    template:
      metadata: {labels: {app: train}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 2Gi}}}], restartPolicy: Never}
placement: {train: [n1]}
input:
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
        nodeSelector: {kubernetes.io/hostname: n1}
        priorityClassName: high
expect:
  pods: {web app:1 Ready: 1}
  victims: {train: 1}
