# A cordoned node is still a domain of a spread.
command: outage n1 --drain
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 4096Mi}
- {name: n3, memory: 4096Mi}
existing:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 3
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]
        topologySpreadConstraints:
        - labelSelector: {matchLabels: {app: web}}
          maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: DoNotSchedule
placement: {web: [n1, n2, n3]}
expect:
  pods: {web app:1 Pending: 1, web app:1 Ready: 2}
  leastReady: 2
