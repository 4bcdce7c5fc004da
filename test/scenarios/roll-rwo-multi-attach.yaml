# The surge pod lands on another node, and waits for a disk that the old pod never gives up.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 4096Mi}
existing:
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: pv-rwo}
  spec:
    accessModes: [ReadWriteOnce]
    capacity: {storage: 1Gi}
    claimRef: {name: data, namespace: default}
    csi: {driver: disk.lab.test, volumeHandle: pv-rwo}
    storageClassName: ""
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: data}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: ""}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: grafana}
  spec:
    replicas: 1
    selector: {matchLabels: {app: grafana}}
    template:
      metadata: {labels: {app: grafana}}
      spec:
        containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]
        volumes: [{name: d, persistentVolumeClaim: {claimName: data}}]
placement: {grafana: [n1]}
input:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: grafana}
  spec:
    replicas: 1
    selector: {matchLabels: {app: grafana}}
    template:
      metadata: {labels: {app: grafana}}
      spec:
        containers: [{name: c, image: app:2, resources: {requests: {memory: 1Gi}}}]
        volumes: [{name: d, persistentVolumeClaim: {claimName: data}}]
expect:
  pods: {grafana app:2 Pending: 1, grafana app:1 Ready: 1}
