# A Job replaces an evicted pod, after its back-off.
command: outage n1 --drain
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 4096Mi}
existing:
- apiVersion: batch/v1
  kind: Job
  metadata: {name: migrate}
  spec:
    template:
      metadata: {labels: {app: migrate}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}], restartPolicy: Never}
placement: {migrate: [n1]}
expect:
  pods: {migrate app:1 Ready: 1}
  leastReady: 0
