apiVersion: batch/v1
kind: Job
metadata: {name: reindex, namespace: data}
spec:
  template:
    metadata: {labels: {app: reindex}}
    spec:
      restartPolicy: Never
      nodeSelector: {pool: batch}
      containers:
      - {name: reindex, image: "lab.test/hog:1", args: ["920"], resources: {requests: {cpu: 300m, memory: 1536Mi}}}
