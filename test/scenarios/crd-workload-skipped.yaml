# A custom kind that makes pods must be named. The lab lacks it, so kubectl applies only the Deployment.
command: fit -f INPUT
notModelled: [web]
nodes:
- {name: n1, memory: 4096Mi}
input:
- apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: web}
  spec:
    replicas: 6
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: helper}
  spec:
    replicas: 1
    selector: {matchLabels: {app: helper}}
    template:
      metadata: {labels: {app: helper}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
expect:
  pods: {helper app:1 Ready: 1}
