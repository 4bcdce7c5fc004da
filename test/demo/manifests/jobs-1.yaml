apiVersion: apps/v1
kind: Deployment
metadata: {name: image-thumbnailer, namespace: shop}
spec:
  replicas: 1
  selector: {matchLabels: {app: img}}
  template:
    metadata: {labels: {app: img}}
    spec:
      nodeSelector: {pool: batch}
      volumes: [{name: scratch, emptyDir: {sizeLimit: 256Mi}}]
      containers:
      - name: img
        image: lab.test/hog:1
        command: [sh, -c, dd if=/dev/zero of=/scratch/images bs=1M count=210 && exec hog 120]
        resources: {requests: {cpu: 50m, memory: 192Mi, ephemeral-storage: 128Mi}}
        volumeMounts: [{name: scratch, mountPath: /scratch}]
---
# Preempted by the reindex job. Its replacement finds no room and stays Pending.
apiVersion: apps/v1
kind: Deployment
metadata: {name: backfill, namespace: data}
spec:
  replicas: 1
  selector: {matchLabels: {app: backfill}}
  template:
    metadata: {labels: {app: backfill}}
    spec:
      priorityClassName: background
      nodeSelector: {pool: batch}
      containers:
      - {name: backfill, image: "lab.test/hog:1", args: ["100"], resources: {requests: {cpu: 200m, memory: 1536Mi}}}
