apiVersion: apps/v1
kind: StatefulSet
metadata: {name: postgres, namespace: data}
spec:
  serviceName: postgres
  selector: {matchLabels: {app: postgres}}
  template:
    metadata: {labels: {app: postgres}}
    spec:
      priorityClassName: business-critical
      nodeSelector: {pool: general}
      containers:
      - {name: postgres, image: "lab.test/hog:1", args: ["300"], resources: {limits: {cpu: 300m, memory: 512Mi}}}
---
# The init container fills the tmpfs, so the kubelet charges the pod for it and metrics-server does not.
apiVersion: apps/v1
kind: Deployment
metadata: {name: cache, namespace: data}
spec:
  replicas: 1
  selector: {matchLabels: {app: cache}}
  template:
    metadata: {labels: {app: cache}}
    spec:
      nodeSelector: {pool: general}
      volumes: [{name: store, emptyDir: {medium: Memory, sizeLimit: 512Mi}}]
      initContainers:
      - name: warm
        image: lab.test/hog:1
        command: [dd, if=/dev/zero, of=/store/catalogue, bs=1M, count=280]
        volumeMounts: [{name: store, mountPath: /store}]
      containers:
      - name: cache
        image: lab.test/hog:1
        args: ["60"]
        resources: {requests: {cpu: 50m, memory: 96Mi}}
        volumeMounts: [{name: store, mountPath: /store}]
---
# The init container and the sidecar before it set the effective request.
apiVersion: apps/v1
kind: Deployment
metadata: {name: payments-gateway-reconciler, namespace: shop}
spec:
  replicas: 1
  selector: {matchLabels: {app: pay}}
  template:
    metadata: {labels: {app: pay}}
    spec:
      priorityClassName: customer-facing
      nodeSelector: {pool: general}
      initContainers:
      - {name: proxy, image: "lab.test/hog:1", args: ["45"], restartPolicy: Always, resources: {requests: {cpu: 20m, memory: 64Mi}}}
      - {name: migrate, image: "lab.test/hog:1", command: [sleep, "0"], resources: {requests: {memory: 256Mi}}}
      containers:
      - {name: pay, image: "lab.test/hog:1", args: ["190"], resources: {requests: {cpu: 100m, memory: 192Mi}}}
---
# The leak. It stays smaller than api, so one measurement points to the wrong workload.
apiVersion: apps/v1
kind: Deployment
metadata: {name: session-store, namespace: shop}
spec:
  replicas: 1
  selector: {matchLabels: {app: session-store}}
  template:
    metadata: {labels: {app: session-store}}
    spec:
      nodeSelector: {pool: general}
      containers:
      - {name: sessions, image: "lab.test/hog:1", args: ["60"], resources: {requests: {memory: 128Mi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: report, namespace: default, labels: {app: report}}
spec:
  containers:
  - {name: report, image: "lab.test/hog:1", args: ["182"]}
---
# The leak evicts this pod. Its priority puts it first in the eviction order.
apiVersion: v1
kind: Pod
metadata: {name: export, namespace: data, labels: {app: export}}
spec:
  priorityClassName: background
  containers:
  - {name: export, image: "lab.test/hog:1", args: ["290"], resources: {requests: {memory: 64Mi}}}
