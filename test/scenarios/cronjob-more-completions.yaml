# More completions let the same parallelism run more pods than fit.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
existing:
- apiVersion: batch/v1
  kind: CronJob
  metadata: {name: j}
  spec:
    suspend: false
    jobTemplate:
      spec:
        parallelism: 2
        completions: 1
        template:
          metadata: {labels: {app: j}}
          spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 3Gi}}}], restartPolicy: Never}
    schedule: "0 0 1 1 *"
input:
- apiVersion: batch/v1
  kind: CronJob
  metadata: {name: j}
  spec:
    suspend: false
    jobTemplate:
      spec:
        parallelism: 2
        completions: 2
        template:
          metadata: {labels: {app: j}}
          spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 3Gi}}}], restartPolicy: Never}
    schedule: "0 0 1 1 *"
trigger: j
expect:
  pods: {j app:1 Pending: 1, j app:1 Ready: 1}
