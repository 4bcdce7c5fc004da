# A Job's pods carry labels that the template does not show.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 4096Mi}
input:
- apiVersion: batch/v1
  kind: Job
  metadata: {name: j}
  spec:
    parallelism: 3
    template:
      metadata: {labels: {app: j}}
      spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - {labelSelector: {matchLabels: {job-name: j}}, topologyKey: kubernetes.io/hostname}
        containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]
        restartPolicy: Never
expect:
  pods: {j app:1 Ready: 2, j app:1 Pending: 1}
