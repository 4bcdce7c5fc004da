# Of three ServiceAccounts one exists, one is in the input, and one is nowhere.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
existing:
- {apiVersion: v1, kind: ServiceAccount, metadata: {name: old}}
input:
- {apiVersion: v1, kind: ServiceAccount, metadata: {name: given}}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: api}
  spec:
    replicas: 1
    selector: {matchLabels: {app: api}}
    template:
      metadata: {labels: {app: api}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 256Mi}}}]
        serviceAccountName: old
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 1
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 256Mi}}}]
        serviceAccountName: given
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: jobs}
  spec:
    replicas: 2
    selector: {matchLabels: {app: jobs}}
    template:
      metadata: {labels: {app: jobs}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 256Mi}}}]
        serviceAccountName: mistyped
expect:
  pods: {api app:1 Ready: 1, web app:1 Ready: 1}
