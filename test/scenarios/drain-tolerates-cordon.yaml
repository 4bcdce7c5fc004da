# A replacement that tolerates everything returns to the drained node.
command: outage n1 --drain
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 500Mi}
existing:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: op}
  spec:
    replicas: 1
    selector: {matchLabels: {app: op}}
    template:
      metadata: {labels: {app: op}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]
        tolerations: [{operator: Exists}]
expect:
  pods: {op app:1 Ready: 1}
  leastReady: 0
