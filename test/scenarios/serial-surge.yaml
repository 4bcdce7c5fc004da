# A spare node lets the upgrade of serial-stuck through.
command: outage n1 n2 n3 --drain --serial --surge 1
nodes:
- {name: n1, memory: 3584Mi}
- {name: n2, memory: 6400Mi}
- {name: n3, memory: 4352Mi}
existing:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 1
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: api}
  spec:
    replicas: 3
    selector: {matchLabels: {app: api}}
    template:
      metadata: {labels: {app: api}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 2Gi}}}]}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: cache}
  spec:
    replicas: 1
    selector: {matchLabels: {app: cache}}
    template:
      metadata: {labels: {app: cache}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 3Gi}}}]}
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: api}
  spec: {maxUnavailable: 1, selector: {matchLabels: {app: api}}}
placement: {web: [n1], api: [n2, n2, n2], cache: [n3]}
expect:
  pods: {api app:1 Ready: 3, cache app:1 Ready: 1, web app:1 Ready: 1}
