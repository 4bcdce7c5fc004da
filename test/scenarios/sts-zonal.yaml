# A grown pod no longer fits in its disk's zone.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi, zone: a}
- {name: n2, memory: 2048Mi, zone: b}
existing:
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: z0}
  spec:
    accessModes: [ReadWriteOnce]
    capacity: {storage: 1Gi}
    claimRef: {name: d-db-0, namespace: default}
    csi: {driver: disk.lab.test, volumeHandle: z0}
    nodeAffinity:
      required:
        nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [a]}]}]
    storageClassName: ""
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: z1}
  spec:
    accessModes: [ReadWriteOnce]
    capacity: {storage: 1Gi}
    claimRef: {name: d-db-1, namespace: default}
    csi: {driver: disk.lab.test, volumeHandle: z1}
    nodeAffinity:
      required:
        nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [b]}]}]
    storageClassName: ""
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: d-db-0}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: ""}
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: d-db-1}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: ""}
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db}
  spec:
    replicas: 2
    selector: {matchLabels: {app: db}}
    template:
      metadata: {labels: {app: db}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
    volumeClaimTemplates:
    - metadata: {name: d}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: ""}
placement: {db: [n1, n2]}
input:
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db}
  spec:
    replicas: 2
    selector: {matchLabels: {app: db}}
    template:
      metadata: {labels: {app: db}}
      spec: {containers: [{name: c, image: app:2, resources: {requests: {memory: 3Gi}}}]}
    volumeClaimTemplates:
    - metadata: {name: d}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: ""}
expect:
  pods: {db app:1 Ready: 1, db app:2 Pending: 1}
