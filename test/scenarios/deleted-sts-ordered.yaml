# After a node's deletion, a StatefulSet's first pod has no zone left and holds back the second.
command: outage n1 --deleted
nodes:
- {name: n1, memory: 4096Mi, zone: a}
- {name: n2, memory: 4096Mi, zone: b}
existing:
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: o0}
  spec:
    accessModes: [ReadWriteOnce]
    capacity: {storage: 1Gi}
    claimRef: {name: d-db-0, namespace: default}
    csi: {driver: disk.lab.test, volumeHandle: o0}
    nodeAffinity:
      required:
        nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [a]}]}]
    storageClassName: ""
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: o1}
  spec:
    accessModes: [ReadWriteOnce]
    capacity: {storage: 1Gi}
    claimRef: {name: d-db-1, namespace: default}
    csi: {driver: disk.lab.test, volumeHandle: o1}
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
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 1
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
- apiVersion: v1
  kind: Pod
  metadata: {name: bare, labels: {app: bare}}
  spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
placement: {bare: [n1], db: [n1, n1], web: [n1]}
expect:
  pods: {db app:1 Pending: 1, web app:1 Ready: 1}
