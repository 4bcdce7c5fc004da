# A request of zero satisfies a quota that wants one stated.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
existing:
- {apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {requests.cpu: "4"}}}
input:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 1
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {cpu: "0", memory: 1Gi}}}]}
expect:
  pods: {web app:1 Ready: 1}
