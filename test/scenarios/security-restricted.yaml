# Pod Security refuses the pods of one new workload, and admits those of another.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
namespaceLabels: {pod-security.kubernetes.io/enforce: restricted}
input:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: plain}
  spec:
    replicas: 2
    selector: {matchLabels: {app: plain}}
    template:
      metadata: {labels: {app: plain}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 256Mi}}}]
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: hardened}
  spec:
    replicas: 2
    selector: {matchLabels: {app: hardened}}
    template:
      metadata: {labels: {app: hardened}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 256Mi}}, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]
        securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
expect:
  pods: {hardened app:1 Ready: 2}
