apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: v1
kind: Namespace
metadata: {name: data}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: default, namespace: shop}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: default, namespace: data}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: shop}
spec:
  replicas: 1
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      containers:
      - name: app
        image: lab.test/hog:1
        imagePullPolicy: Never
        args: ["90"]
        resources: {requests: {memory: 32Mi}}
        env: [{name: GREETING, value: s3cret}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cache, namespace: data}
spec:
  replicas: 1
  selector: {matchLabels: {app: cache}}
  template:
    metadata: {labels: {app: cache}}
    spec:
      containers:
      - name: app
        image: lab.test/hog:1
        imagePullPolicy: Never
        args: ["20"]
        resources: {requests: {memory: 128Mi}}
        env: [{name: DB_PASSWORD, value: s3cret}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: agent, namespace: kube-system}
spec:
  replicas: 1
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      containers:
      - name: app
        image: lab.test/hog:1
        imagePullPolicy: Never
        command: [sh, -c, 'echo "{\"kind\":\"Pod\"}"; echo ---; printf "no line break"; exec hog 40 >/dev/null']
        resources: {requests: {memory: 16Mi}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: api, namespace: shop}
spec:
  minAvailable: 1
  selector: {matchLabels: {app: api}}
---
apiVersion: v1
kind: Pod
metadata: {name: import, namespace: shop}
spec:
  restartPolicy: Never
  terminationGracePeriodSeconds: 1
  containers:
  - name: app
    image: lab.test/hog:1
    imagePullPolicy: Never
    args: ["64"]
    resources: {requests: {memory: 24Mi}, limits: {memory: 24Mi}}
---
apiVersion: v1
kind: Pod
metadata: {name: too-big, namespace: shop}
spec:
  restartPolicy: Never
  terminationGracePeriodSeconds: 1
  nodeName: worker
  containers:
  - name: app
    image: lab.test/hog:1
    imagePullPolicy: Never
    args: ["0"]
    resources: {requests: {memory: 4Gi}}
---
apiVersion: v1
kind: Pod
metadata: {name: export, namespace: data}
spec:
  restartPolicy: Never
  terminationGracePeriodSeconds: 1
  containers:
  - name: app
    image: lab.test/hog:1
    imagePullPolicy: Never
    command: [sh, -c, 'dd if=/dev/zero of=/tmp/data bs=1M count=20; exec hog']
    resources: {requests: {memory: 16Mi}, limits: {ephemeral-storage: 5Mi}}
---
apiVersion: v1
kind: Pod
metadata: {name: drained, namespace: data, labels: {drain: "yes"}}
spec:
  restartPolicy: Never
  terminationGracePeriodSeconds: 1
  containers:
  - name: app
    image: lab.test/hog:1
    imagePullPolicy: Never
    args: ["0"]
    resources: {requests: {memory: 16Mi}}
