# A rolling update under a spread over zones.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi, zone: a}
- {name: n2, memory: 4096Mi, zone: b}
- {name: n3, memory: 4096Mi, zone: c}
existing:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 6
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]
        topologySpreadConstraints:
        - labelSelector: {matchLabels: {app: web}}
          maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
placement: {web: [n1, n1, n2, n2, n3, n3]}
input:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 6
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec:
        containers: [{name: c, image: app:2, resources: {requests: {memory: 1Gi}}}]
        topologySpreadConstraints:
        - labelSelector: {matchLabels: {app: web}}
          maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
expect:
  pods: {web app:2 Ready: 6}
