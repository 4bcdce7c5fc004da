# A deleted node stops being a domain of a spread.
command: outage n1 --deleted
nodes:
- {name: n1, memory: 4096Mi, zone: a}
- {name: n2, memory: 4096Mi, zone: b}
- {name: n3, memory: 4096Mi, zone: c}
existing:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: byhost}
  spec:
    replicas: 3
    selector: {matchLabels: {app: byhost}}
    template:
      metadata: {labels: {app: byhost}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 100Mi}}}]
        topologySpreadConstraints:
        - labelSelector: {matchLabels: {app: byhost}}
          maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: DoNotSchedule
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: byzone}
  spec:
    replicas: 3
    selector: {matchLabels: {app: byzone}}
    template:
      metadata: {labels: {app: byzone}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 100Mi}}}]
        topologySpreadConstraints:
        - labelSelector: {matchLabels: {app: byzone}}
          maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db}
  spec:
    replicas: 3
    selector: {matchLabels: {app: db}}
    template:
      metadata: {labels: {app: db}}
      spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - {labelSelector: {matchLabels: {app: db}}, topologyKey: kubernetes.io/hostname}
        containers: [{name: c, image: app:1, resources: {requests: {memory: 100Mi}}}]
- apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: agent}
  spec:
    selector: {matchLabels: {app: agent}}
    template:
      metadata: {labels: {app: agent}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 100Mi}}}]}
placement: {byhost: [n1, n2, n3], byzone: [n1, n2, n3], db: [n1, n3, n2]}
expect:
  pods: {agent app:1 Ready: 2, byhost app:1 Ready: 3, byzone app:1 Ready: 3, db app:1 Pending: 1, db app:1 Ready: 2}
