# A tainted node is a domain of a spread, unless nodeTaintsPolicy is Honor.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi, zone: a}
- {name: n2, memory: 4096Mi, zone: b}
- {name: n3, memory: 4096Mi, zone: c, taint: x}
input:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: a}
  spec:
    replicas: 3
    selector: {matchLabels: {app: a}}
    template:
      metadata: {labels: {app: a}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]
        topologySpreadConstraints:
        - labelSelector: {matchLabels: {app: a}}
          maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: b}
  spec:
    replicas: 3
    selector: {matchLabels: {app: b}}
    template:
      metadata: {labels: {app: b}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]
        topologySpreadConstraints:
        - labelSelector: {matchLabels: {app: b}}
          maxSkew: 1
          nodeTaintsPolicy: Honor
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
expect:
  pods: {a app:1 Pending: 1, a app:1 Ready: 2, b app:1 Ready: 3}
