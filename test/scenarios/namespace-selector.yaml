# Pod affinity selects namespaces by their labels.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 4096Mi}
namespaceLabels: {team: x}
existing:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: a}
  spec:
    replicas: 1
    selector: {matchLabels: {app: a}}
    template:
      metadata: {labels: {app: a}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
placement: {a: [n2]}
input:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: b}
  spec:
    replicas: 2
    selector: {matchLabels: {app: b}}
    template:
      metadata: {labels: {app: b}}
      spec:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector: {matchLabels: {app: a}}
              namespaceSelector: {matchLabels: {team: x}}
              topologyKey: kubernetes.io/hostname
        containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: c}
  spec:
    replicas: 1
    selector: {matchLabels: {app: c}}
    template:
      metadata: {labels: {app: c}}
      spec:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector: {matchLabels: {app: a}}
              namespaceSelector: {matchLabels: {team: other}}
              topologyKey: kubernetes.io/hostname
        containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]
expect:
  pods: {a app:1 Ready: 1, b app:1 Ready: 2, c app:1 Pending: 1}
