# A quota on an extended resource.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi, gpus: 4}
existing:
- {apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {requests.nvidia.com/gpu: "2"}}}
input:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: a}
  spec:
    replicas: 3
    selector: {matchLabels: {app: a}}
    template:
      metadata: {labels: {app: a}}
      spec: {containers: [{name: c, image: app:1, resources: {limits: {nvidia.com/gpu: "1"}}}]}
expect:
  pods: {a app:1 Ready: 2}
