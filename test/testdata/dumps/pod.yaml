apiVersion: v1
kind: Pod
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{},"name":"import","namespace":"shop"},"spec":{"containers":[{"args":["64"],"image":"lab.test/hog:1","imagePullPolicy":"Never","name":"app","resources":{"limits":{"memory":"24Mi"},"requests":{"memory":"24Mi"}}}],"restartPolicy":"Never","terminationGracePeriodSeconds":1}}
  creationTimestamp: "2026-12-26T09:21:14Z"
  generation: 1
  name: import
  namespace: shop
  resourceVersion: "399"
  uid: 560b3a49-e45b-43fe-ac0b-482f0d7eb947
spec:
  containers:
  - args:
    - "64"
    image: lab.test/hog:1
    imagePullPolicy: Never
    name: app
    resources:
      limits:
        memory: 24Mi
      requests:
        memory: 24Mi
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  nodeName: worker
  preemptionPolicy: PreemptLowerPriority
  priority: 0
  restartPolicy: Never
  schedulerName: default-scheduler
  securityContext: {}
  terminationGracePeriodSeconds: 1
  tolerations:
  - effect: NoExecute
    key: node.kubernetes.io/not-ready
    operator: Exists
    tolerationSeconds: 300
  - effect: NoExecute
    key: node.kubernetes.io/unreachable
    operator: Exists
    tolerationSeconds: 300
status:
  conditions:
  - lastProbeTime: null
    lastTransitionTime: "2026-12-26T09:22:56Z"
    observedGeneration: 1
    status: "False"
    type: PodReadyToStartContainers
  - lastProbeTime: null
    lastTransitionTime: "2026-12-26T09:21:18Z"
    observedGeneration: 1
    status: "True"
    type: Initialized
  - lastProbeTime: null
    lastTransitionTime: "2026-12-26T09:22:48Z"
    observedGeneration: 1
    reason: PodFailed
    status: "False"
    type: Ready
  - lastProbeTime: null
    lastTransitionTime: "2026-12-26T09:22:48Z"
    observedGeneration: 1
    reason: PodFailed
    status: "False"
    type: ContainersReady
  - lastProbeTime: null
    lastTransitionTime: "2026-12-26T09:21:14Z"
    observedGeneration: 1
    status: "True"
    type: PodScheduled
  containerStatuses:
  - allocatedResources:
      memory: 24Mi
    containerID: containerd://e998bc23ad091820ec117b6f7a067c0f3814b78fd190ca5a9db90781a3175f1b
    image: lab.test/hog:1
    imageID: sha256:50766150ace5087d0b4f477744e588987f6f3b171045f2c09ee401746144cb5c
    lastState: {}
    name: app
    ready: false
    resources:
      limits:
        memory: 24Mi
      requests:
        memory: 24Mi
    restartCount: 0
    started: false
    state:
      terminated:
        containerID: containerd://e998bc23ad091820ec117b6f7a067c0f3814b78fd190ca5a9db90781a3175f1b
        exitCode: 137
        finishedAt: "2026-12-26T09:22:45Z"
        reason: OOMKilled
        startedAt: "2026-12-26T09:22:42Z"
  hostIP: 10.77.0.101
  hostIPs:
  - ip: 10.77.0.101
  observedGeneration: 1
  phase: Failed
  podIP: 10.79.1.5
  podIPs:
  - ip: 10.79.1.5
  qosClass: Burstable
  startTime: "2026-12-26T09:21:18Z"
