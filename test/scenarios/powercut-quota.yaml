# A pod that is stuck terminating still counts against count/pods.
command: outage n1
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 4096Mi, joinsLate: true}
existing:
- {apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {count/pods: "1"}}}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 1
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]
        tolerations: [{effect: NoExecute, key: node.kubernetes.io/unreachable, operator: Exists, tolerationSeconds: 10}]
expect:
  pods: {web app:1 Terminating: 1}
