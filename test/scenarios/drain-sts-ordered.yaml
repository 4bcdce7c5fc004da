# A StatefulSet does not make its second pod while the first is Pending.
command: outage n1 --drain
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 500Mi}
existing:
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db}
  spec:
    replicas: 2
    selector: {matchLabels: {app: db}}
    template:
      metadata: {labels: {app: db}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
placement: {db: [n1, n1]}
expect:
  pods: {db app:1 Pending: 1}
  leastReady: 0
