# A pod that owns another does not replace it.
command: outage n1 --drain
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 4096Mi}
existing:
- apiVersion: v1
  kind: Pod
  metadata: {name: driver, labels: {app: driver}}
  spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 100Mi}}}]}
- apiVersion: v1
  kind: Pod
  metadata:
    name: exec-1
    labels: {app: exec-1}
    ownerReferences: [{apiVersion: v1, kind: Pod, name: driver, controller: true}]
  spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
placement: {driver: [n2], exec-1: [n1]}
expect:
  pods: {driver app:1 Ready: 1}
  leastReady: 1
