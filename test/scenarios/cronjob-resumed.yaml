# A CronJob is let go on with the same template, whose pod fits nowhere.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
existing:
- apiVersion: batch/v1
  kind: CronJob
  metadata: {name: j}
  spec:
    suspend: true
    jobTemplate:
      spec:
        parallelism: 1
        completions: 1
        template:
          metadata: {labels: {app: j}}
          spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 6Gi}}}], restartPolicy: Never}
    schedule: "0 0 1 1 *"
input:
- apiVersion: batch/v1
  kind: CronJob
  metadata: {name: j}
  spec:
    suspend: false
    jobTemplate:
      spec:
        parallelism: 1
        completions: 1
        template:
          metadata: {labels: {app: j}}
          spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 6Gi}}}], restartPolicy: Never}
    schedule: "0 0 1 1 *"
trigger: j
expect:
  pods: {j app:1 Pending: 1}
