# A Job runs no more pods than it has completions left.
command: fit -f INPUT
nodes:
- {name: n1, memory: 2048Mi}
input:
- apiVersion: batch/v1
  kind: Job
  metadata: {name: j}
  spec:
    completions: 3
    parallelism: 5
    template:
      metadata: {labels: {app: j}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}], restartPolicy: Never}
expect:
  pods: {j app:1 Ready: 2, j app:1 Pending: 1}
