apiVersion: v1
kind: Pod
metadata: {name: gateway, namespace: kube-system, labels: {app: gateway}}
spec:
  containers:
  - {name: gateway, image: "lab.test/hog:1", args: ["210"], resources: {requests: {cpu: 100m, memory: 256Mi}}}
