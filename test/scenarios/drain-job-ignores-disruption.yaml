# A Job with no retries survives a drain by its podFailurePolicy.
command: outage n1 --drain
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 4096Mi}
existing:
- apiVersion: batch/v1
  kind: Job
  metadata: {name: migrate}
  spec:
    backoffLimit: 0
    podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}
    template:
      metadata: {labels: {app: migrate}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}], restartPolicy: Never}
placement: {migrate: [n1]}
expect:
  pods: {migrate app:1 Ready: 1}
