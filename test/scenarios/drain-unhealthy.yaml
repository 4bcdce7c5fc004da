# An unready pod under a broken budget goes only with AlwaysAllow.
command: outage n1 --drain
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 4096Mi}
existing:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: a}
  spec:
    replicas: 1
    selector: {matchLabels: {app: a}}
    template:
      metadata: {labels: {app: a}}
      spec: {containers: [{name: c, image: broken, resources: {requests: {memory: 1Gi}}}]}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: b}
  spec:
    replicas: 1
    selector: {matchLabels: {app: b}}
    template:
      metadata: {labels: {app: b}}
      spec: {containers: [{name: c, image: broken, resources: {requests: {memory: 1Gi}}}]}
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: a}
  spec: {minAvailable: 1, selector: {matchLabels: {app: a}}}
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: b}
  spec: {minAvailable: 1, selector: {matchLabels: {app: b}}, unhealthyPodEvictionPolicy: AlwaysAllow}
placement: {a: [n1], b: [n1]}
expect:
  pods: {a broken Unready: 1, b broken Unready: 1}
  drainBlocked: true
  leastReady: 0
