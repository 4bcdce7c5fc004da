# The other node has room for the pod, and cannot attach one more disk.
command: outage n1 --drain
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 4096Mi}
existing:
- {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: n1}, spec: {drivers: [{name: disk.lab.test, nodeID: n1, allocatable: {count: 1}}]}}
- {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: n2}, spec: {drivers: [{name: disk.lab.test, nodeID: n2, allocatable: {count: 1}}]}}
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: pv-api}
  spec:
    accessModes: [ReadWriteOnce]
    capacity: {storage: 1Gi}
    claimRef: {name: api, namespace: default}
    csi: {driver: disk.lab.test, volumeHandle: pv-api}
    storageClassName: ""
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: api}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: ""}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: api}
  spec:
    replicas: 1
    selector: {matchLabels: {app: api}}
    template:
      metadata: {labels: {app: api}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 256Mi}}}]
        volumes: [{name: d, persistentVolumeClaim: {claimName: api}}]
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: pv-web}
  spec:
    accessModes: [ReadWriteOnce]
    capacity: {storage: 1Gi}
    claimRef: {name: web, namespace: default}
    csi: {driver: disk.lab.test, volumeHandle: pv-web}
    storageClassName: ""
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: web}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: ""}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 1
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 256Mi}}}]
        volumes: [{name: d, persistentVolumeClaim: {claimName: web}}]
placement: {api: [n1], web: [n2]}
expect:
  pods: {api app:1 Pending: 1, web app:1 Ready: 1}
