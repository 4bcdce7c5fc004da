# Near its limit, and pushed over it once.
apiVersion: apps/v1
kind: Deployment
metadata: {name: product-search-indexer, namespace: shop}
spec:
  replicas: 1
  selector: {matchLabels: {app: search}}
  template:
    metadata: {labels: {app: search}}
    spec:
      nodeSelector: {pool: general}
      containers:
      - {name: search, image: "lab.test/hog:1", args: ["486"], resources: {requests: {cpu: 100m, memory: 384Mi}, limits: {memory: 512Mi}}}
