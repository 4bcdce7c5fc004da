# A quota refuses the Deployment itself.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
existing:
- {apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {count/deployments.apps: "1"}}}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: a}
  spec:
    replicas: 1
    selector: {matchLabels: {app: a}}
    template:
      metadata: {labels: {app: a}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
placement: {a: [n1]}
input:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: b}
  spec:
    replicas: 1
    selector: {matchLabels: {app: b}}
    template:
      metadata: {labels: {app: b}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
expect:
  pods: {a app:1 Ready: 1}
