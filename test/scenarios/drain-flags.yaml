# kubectl refuses this drain unless it has all three flags. The play then gives them.
command: outage n1 --drain
nodes:
- {name: n1, memory: 4096Mi}
- {name: n2, memory: 4096Mi}
existing:
- apiVersion: v1
  kind: Pod
  metadata: {name: bare, labels: {app: bare}}
  spec:
    containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]
    volumes: [{name: t, emptyDir: {}}]
- apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: agent}
  spec:
    selector: {matchLabels: {app: agent}}
    template:
      metadata: {labels: {app: agent}}
      spec: {containers: [{name: c, image: app:1, resources: {requests: {memory: 1Gi}}}]}
placement: {bare: [n1]}
expect:
  pods: {agent app:1 Ready: 2}
  leastReady: 2
  drainFlags: ["--delete-emptydir-data", "--force", "--ignore-daemonsets"]
