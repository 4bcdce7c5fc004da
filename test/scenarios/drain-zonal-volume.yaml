# A disk ties the replacement to the drained node's zone.
command: outage n1 --drain
nodes:
- {name: n1, memory: 4096Mi, zone: a}
- {name: n2, memory: 4096Mi, zone: b}
existing:
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: zz0}
  spec:
    accessModes: [ReadWriteOnce]
    capacity: {storage: 1Gi}
    claimRef: {name: d-db-0, namespace: default}
    csi: {driver: disk.lab.test, volumeHandle: zz0}
    nodeAffinity:
      required:
        nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [a]}]}]
    storageClassName: ""
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: d-db-0}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: ""}
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db}
  spec:
    replicas: 1
    selector: {matchLabels: {app: db}}
    template:
      metadata: {labels: {app: db}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
    volumeClaimTemplates:
    - metadata: {name: d}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: ""}
placement: {db: [n1]}
expect:
  pods: {db app:1 Pending: 1}
  leastReady: 0
