# A pod is Pending because its claim is not bound.
command: fit p
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 4096Mi}
existing:
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: data}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: nosuch}
- apiVersion: v1
  kind: Pod
  metadata: {name: p, labels: {app: p}}
  spec:
    containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]
    volumes: [{name: d, persistentVolumeClaim: {claimName: data}}]
expect:
  pods: {p app:1 Pending: 1}
