# A pod with a deadline is outside a NotTerminating quota.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
existing:
- apiVersion: v1
  kind: ResourceQuota
  metadata: {name: q}
  spec: {hard: {requests.memory: 500Mi}, scopes: [NotTerminating]}
input:
- apiVersion: batch/v1
  kind: Job
  metadata: {name: j}
  spec:
    template:
      metadata: {labels: {app: j}}
      spec:
        activeDeadlineSeconds: 600
        containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]
        restartPolicy: Never
expect:
  pods: {j app:1 Ready: 1}
