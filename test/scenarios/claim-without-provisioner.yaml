# A claim of the release has a class that makes no volumes.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 4096Mi}
input:
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata: {name: local}
  provisioner: kubernetes.io/no-provisioner
  volumeBindingMode: WaitForFirstConsumer
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: data}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: local}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 1
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}], volumes: [{name: d, persistentVolumeClaim: {claimName: data}}]}
expect:
  pods: {web app:1 Pending: 1}
