# The namespace became restricted after its pods started, so only the hardened one comes back.
command: outage n1 --drain
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 4096Mi}
namespaceLabels: {pod-security.kubernetes.io/enforce: restricted}
labelsComeLate: true
existing:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: plain}
  spec:
    replicas: 1
    selector: {matchLabels: {app: plain}}
    template:
      metadata: {labels: {app: plain}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 256Mi}}}]
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: hardened}
  spec:
    replicas: 1
    selector: {matchLabels: {app: hardened}}
    template:
      metadata: {labels: {app: hardened}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 256Mi}}, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]
        securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
placement: {plain: [n1], hardened: [n1]}
expect:
  pods: {hardened app:1 Ready: 1}
