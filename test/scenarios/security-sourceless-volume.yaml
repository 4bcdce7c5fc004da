# A volume with no source is an emptyDir, which the restricted level allows.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
namespaceLabels: {pod-security.kubernetes.io/enforce: restricted}
input:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 1
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 256Mi}}, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]
        securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
        volumes: [{name: tmp}]
expect:
  pods: {web app:1 Ready: 1}
