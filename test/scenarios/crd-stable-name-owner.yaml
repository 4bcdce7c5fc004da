# Operators own these pods. None runs here, so nothing shows what they would do.
command: outage n1
notModelled: [kafka-0, pg-1]
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 4096Mi}
existing:
- apiVersion: v1
  kind: Pod
  metadata:
    name: kafka-0
    labels: {app: kafka-0}
    ownerReferences:
    - {apiVersion: core.strimzi.io/v1beta2, kind: StrimziPodSet, name: kafka, controller: true, uid: "1234-kafka"}
  spec:
    containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]
    tolerations: [{effect: NoExecute, key: node.kubernetes.io/unreachable, operator: Exists, tolerationSeconds: 1}]
- apiVersion: v1
  kind: Pod
  metadata:
    name: pg-1
    labels: {app: pg-1}
    ownerReferences: [{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, name: pg, controller: true, uid: "1234-pg"}]
  spec:
    containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]
    tolerations: [{effect: NoExecute, key: node.kubernetes.io/unreachable, operator: Exists, tolerationSeconds: 1}]
placement: {kafka-0: [n1], pg-1: [n1]}
expect:
  pods: {kafka-0 app:1 Terminating: 1, pg-1 app:1 Terminating: 1}
