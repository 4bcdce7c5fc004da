apiVersion: v1
items:
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{},"name":"late","namespace":"default"},"spec":{"activeDeadlineSeconds":45,"containers":[{"command":["hog","0"],"image":"lab.test/hog:1","imagePullPolicy":"Never","name":"app","resources":{"requests":{"memory":"16Mi"}}}],"nodeName":"kubelet","restartPolicy":"Never","terminationGracePeriodSeconds":1},"status":{}}
    creationTimestamp: "2026-12-26T09:58:57Z"
    generation: 1
    name: late
    namespace: default
    resourceVersion: "353"
    uid: bbf0cd71-bb39-4f14-ad3b-6ac4d6612025
  spec:
    activeDeadlineSeconds: 45
    containers:
    - command:
      - hog
      - "0"
      image: lab.test/hog:1
      imagePullPolicy: Never
      name: app
      resources:
        requests:
          memory: 16Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: kubelet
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
      lastTransitionTime: "2026-12-26T09:59:47Z"
      observedGeneration: 1
      status: "False"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:58:57Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:59:42Z"
      observedGeneration: 1
      reason: PodFailed
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:59:42Z"
      observedGeneration: 1
      reason: PodFailed
      status: "False"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:58:57Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        memory: 16Mi
      containerID: containerd://83ee7e47964fd3d412c7fdb6fc5d22f0b0321ca60fc7966aae1ba9a4de9cc490
      image: lab.test/hog:1
      imageID: sha256:52747cc0ddfb79a6c0e2b41b1f433d55eab88f8707473100913eb3dd1a3d9e7a
      lastState: {}
      name: app
      ready: false
      resources:
        requests:
          memory: 16Mi
      restartCount: 0
      started: false
      state:
        terminated:
          containerID: containerd://83ee7e47964fd3d412c7fdb6fc5d22f0b0321ca60fc7966aae1ba9a4de9cc490
          exitCode: 0
          finishedAt: "2026-12-26T09:59:43Z"
          reason: Completed
          startedAt: "2026-12-26T09:59:13Z"
    hostIP: 10.77.0.102
    hostIPs:
    - ip: 10.77.0.102
    message: Pod was active on the node longer than the specified deadline
    observedGeneration: 1
    phase: Failed
    podIP: 10.79.2.2
    podIPs:
    - ip: 10.79.2.2
    qosClass: Burstable
    reason: DeadlineExceeded
    startTime: "2026-12-26T09:58:57Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{},"name":"leaker","namespace":"default"},"spec":{"containers":[{"command":["hog","0"],"image":"lab.test/hog:1","imagePullPolicy":"Never","name":"app","resources":{}}],"nodeName":"kubelet","restartPolicy":"Never","terminationGracePeriodSeconds":1},"status":{}}
    creationTimestamp: "2026-12-26T09:58:57Z"
    generation: 1
    name: leaker
    namespace: default
    resourceVersion: "420"
    uid: d555b5fb-5358-40b1-8390-61ec985d1de0
  spec:
    containers:
    - command:
      - hog
      - "0"
      image: lab.test/hog:1
      imagePullPolicy: Never
      name: app
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: kubelet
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
      lastTransitionTime: "2026-12-26T10:01:03Z"
      message: 'The node was low on resource: memory. Threshold quantity: 600Mi, available:
        514688Ki. Container app was using 208Ki, request is 0, has larger consumption
        of memory. '
      observedGeneration: 1
      reason: TerminationByKubelet
      status: "True"
      type: DisruptionTarget
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:01:03Z"
      observedGeneration: 1
      status: "False"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:58:57Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:01:03Z"
      observedGeneration: 1
      reason: PodFailed
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:01:03Z"
      observedGeneration: 1
      reason: PodFailed
      status: "False"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:58:57Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - image: lab.test/hog:1
      imageID: ""
      lastState:
        terminated:
          exitCode: 137
          finishedAt: null
          message: The container could not be located when the pod was deleted.  The
            container used to be Running
          reason: ContainerStatusUnknown
          startedAt: null
      name: app
      ready: false
      restartCount: 1
      started: false
      state:
        terminated:
          exitCode: 137
          finishedAt: null
          message: The container could not be located when the pod was terminated
          reason: ContainerStatusUnknown
          startedAt: null
    hostIP: 10.77.0.102
    hostIPs:
    - ip: 10.77.0.102
    message: 'The node was low on resource: memory. Threshold quantity: 600Mi, available:
      514688Ki. Container app was using 208Ki, request is 0, has larger consumption
      of memory. '
    observedGeneration: 1
    phase: Failed
    podIP: 10.79.2.4
    podIPs:
    - ip: 10.79.2.4
    qosClass: BestEffort
    reason: Evicted
    startTime: "2026-12-26T09:58:57Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{},"name":"misplaced","namespace":"default"},"spec":{"containers":[{"command":["hog","0"],"image":"lab.test/hog:1","imagePullPolicy":"Never","name":"app","resources":{"requests":{"memory":"16Mi"}}}],"nodeName":"kubelet","nodeSelector":{"pool":"other"},"restartPolicy":"Never","terminationGracePeriodSeconds":1},"status":{}}
    creationTimestamp: "2026-12-26T09:58:57Z"
    generation: 1
    name: misplaced
    namespace: default
    resourceVersion: "271"
    uid: 799a137d-7b98-4708-b689-ceb60cc50e08
  spec:
    containers:
    - command:
      - hog
      - "0"
      image: lab.test/hog:1
      imagePullPolicy: Never
      name: app
      resources:
        requests:
          memory: 16Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: kubelet
    nodeSelector:
      pool: other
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
    message: 'Pod was rejected: Predicate NodeAffinity failed: node(s) didn''t match
      Pod''s node affinity/selector'
    observedGeneration: 1
    phase: Failed
    qosClass: Burstable
    reason: NodeAffinity
    startTime: "2026-12-26T09:58:57Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{},"name":"own-limit","namespace":"default"},"spec":{"containers":[{"command":["hog","96"],"image":"lab.test/hog:1","imagePullPolicy":"Never","name":"app","resources":{"limits":{"memory":"48Mi"},"requests":{"memory":"16Mi"}}},{"command":["hog","0"],"image":"lab.test/hog:1","imagePullPolicy":"Never","name":"helper","resources":{"limits":{"memory":"64Mi"},"requests":{"memory":"16Mi"}}}],"nodeName":"kernel","restartPolicy":"Never","terminationGracePeriodSeconds":1},"status":{}}
    creationTimestamp: "2026-12-26T09:58:55Z"
    generation: 1
    name: own-limit
    namespace: default
    resourceVersion: "350"
    uid: f522e423-916f-4d2c-82c1-8370b4d8c6bd
  spec:
    containers:
    - command:
      - hog
      - "96"
      image: lab.test/hog:1
      imagePullPolicy: Never
      name: app
      resources:
        limits:
          memory: 48Mi
        requests:
          memory: 16Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    - command:
      - hog
      - "0"
      image: lab.test/hog:1
      imagePullPolicy: Never
      name: helper
      resources:
        limits:
          memory: 64Mi
        requests:
          memory: 16Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: kernel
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
      lastTransitionTime: "2026-12-26T09:59:43Z"
      observedGeneration: 1
      status: "False"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:58:54Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:58:54Z"
      observedGeneration: 1
      reason: PodFailed
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:58:54Z"
      observedGeneration: 1
      reason: PodFailed
      status: "False"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:58:54Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        memory: 16Mi
      containerID: containerd://c42b58ba20ed2d013bdcaeed8710e4e02b1a3d01a1f8ab57a1000f117eb38ef0
      image: lab.test/hog:1
      imageID: sha256:52747cc0ddfb79a6c0e2b41b1f433d55eab88f8707473100913eb3dd1a3d9e7a
      lastState: {}
      name: app
      ready: false
      resources:
        limits:
          memory: 48Mi
        requests:
          memory: 16Mi
      restartCount: 0
      started: false
      state:
        terminated:
          containerID: containerd://c42b58ba20ed2d013bdcaeed8710e4e02b1a3d01a1f8ab57a1000f117eb38ef0
          exitCode: 137
          finishedAt: "2026-12-26T09:59:10Z"
          reason: OOMKilled
          startedAt: "2026-12-26T09:59:08Z"
    - allocatedResources:
        memory: 16Mi
      containerID: containerd://1723e204846a7fd8dff0b70576cede2d3cb9ee0d44ac2903387e2432984c91cc
      image: lab.test/hog:1
      imageID: sha256:52747cc0ddfb79a6c0e2b41b1f433d55eab88f8707473100913eb3dd1a3d9e7a
      lastState: {}
      name: helper
      ready: false
      resources:
        limits:
          memory: 64Mi
        requests:
          memory: 16Mi
      restartCount: 0
      started: false
      state:
        terminated:
          containerID: containerd://1723e204846a7fd8dff0b70576cede2d3cb9ee0d44ac2903387e2432984c91cc
          exitCode: 255
          finishedAt: "2026-12-26T09:59:33Z"
          reason: Unknown
          startedAt: "2026-12-26T09:59:10Z"
    hostIP: 10.77.0.101
    hostIPs:
    - ip: 10.77.0.101
    observedGeneration: 1
    phase: Failed
    qosClass: Burstable
    startTime: "2026-12-26T09:58:54Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{},"name":"pods-cgroup","namespace":"default"},"spec":{"containers":[{"command":["hog","800"],"image":"lab.test/hog:1","imagePullPolicy":"Never","name":"app","resources":{"limits":{"memory":"900Mi"},"requests":{"memory":"16Mi"}}}],"nodeName":"kernel","restartPolicy":"Never","terminationGracePeriodSeconds":1},"status":{}}
    creationTimestamp: "2026-12-26T09:59:13Z"
    generation: 1
    name: pods-cgroup
    namespace: default
    resourceVersion: "351"
    uid: 09c4dff9-ef01-45b8-be5d-046c6816f03e
  spec:
    containers:
    - command:
      - hog
      - "800"
      image: lab.test/hog:1
      imagePullPolicy: Never
      name: app
      resources:
        limits:
          memory: 900Mi
        requests:
          memory: 16Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: kernel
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
      lastTransitionTime: "2026-12-26T09:59:43Z"
      observedGeneration: 1
      status: "False"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:59:12Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:59:23Z"
      observedGeneration: 1
      reason: PodFailed
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:59:23Z"
      observedGeneration: 1
      reason: PodFailed
      status: "False"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:59:12Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        memory: 16Mi
      containerID: containerd://5d063840ade4bcd2a4b2207e9bebca307fb4b1632b4c45432f0d8bd3316cf130
      image: lab.test/hog:1
      imageID: sha256:52747cc0ddfb79a6c0e2b41b1f433d55eab88f8707473100913eb3dd1a3d9e7a
      lastState: {}
      name: app
      ready: false
      resources:
        limits:
          memory: 900Mi
        requests:
          memory: 16Mi
      restartCount: 0
      started: false
      state:
        terminated:
          containerID: containerd://5d063840ade4bcd2a4b2207e9bebca307fb4b1632b4c45432f0d8bd3316cf130
          exitCode: 137
          finishedAt: "2026-12-26T09:59:21Z"
          reason: OOMKilled
          startedAt: "2026-12-26T09:59:16Z"
    hostIP: 10.77.0.101
    hostIPs:
    - ip: 10.77.0.101
    observedGeneration: 1
    phase: Failed
    qosClass: Burstable
    startTime: "2026-12-26T09:59:12Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{},"name":"probed","namespace":"default"},"spec":{"containers":[{"command":["sh","-c","test -e /state/once \u0026\u0026 \u003e/tmp/healthy; \u003e/state/once; exec hog"],"image":"lab.test/hog:1","imagePullPolicy":"Never","livenessProbe":{"exec":{"command":["cat","/tmp/healthy"]},"failureThreshold":2,"initialDelaySeconds":5,"timeoutSeconds":60},"name":"app","resources":{"requests":{"memory":"16Mi"}},"volumeMounts":[{"mountPath":"/state","name":"state"}]}],"nodeName":"kubelet","restartPolicy":"Always","terminationGracePeriodSeconds":1,"volumes":[{"name":"state"}]},"status":{}}
    creationTimestamp: "2026-12-26T09:58:57Z"
    generation: 1
    name: probed
    namespace: default
    resourceVersion: "332"
    uid: 8f969519-a352-4ffb-b0b7-12f104dc1459
  spec:
    containers:
    - command:
      - sh
      - -c
      - test -e /state/once && >/tmp/healthy; >/state/once; exec hog
      image: lab.test/hog:1
      imagePullPolicy: Never
      livenessProbe:
        exec:
          command:
          - cat
          - /tmp/healthy
        failureThreshold: 2
        initialDelaySeconds: 5
        periodSeconds: 10
        successThreshold: 1
        timeoutSeconds: 60
      name: app
      resources:
        requests:
          memory: 16Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /state
        name: state
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: kubelet
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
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
    volumes:
    - emptyDir: {}
      name: state
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:59:12Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:58:57Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:59:12Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:59:12Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:58:57Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        memory: 16Mi
      containerID: containerd://eb3be57ebe178079b0bfb624188d13e189a41055dc96596082d5f453d8c8e1cc
      image: lab.test/hog:1
      imageID: sha256:52747cc0ddfb79a6c0e2b41b1f433d55eab88f8707473100913eb3dd1a3d9e7a
      lastState:
        terminated:
          containerID: containerd://97f8d0c848d81e636e4a8343df7d2d249efdf660c764b1f97560546c6a6379c9
          exitCode: 0
          finishedAt: "2026-12-26T09:59:37Z"
          reason: Completed
          startedAt: "2026-12-26T09:59:12Z"
      name: app
      ready: true
      resources:
        requests:
          memory: 16Mi
      restartCount: 1
      started: true
      state:
        running:
          startedAt: "2026-12-26T09:59:41Z"
      volumeMounts:
      - mountPath: /state
        name: state
    hostIP: 10.77.0.102
    hostIPs:
    - ip: 10.77.0.102
    observedGeneration: 1
    phase: Running
    podIP: 10.79.2.3
    podIPs:
    - ip: 10.79.2.3
    qosClass: Burstable
    startTime: "2026-12-26T09:58:57Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{},"name":"reader","namespace":"default"},"spec":{"containers":[{"command":["hog","0"],"image":"lab.test/hog:1","imagePullPolicy":"Never","name":"app","resources":{"requests":{"memory":"16Mi"}},"securityContext":{"privileged":true}}],"nodeName":"kernel","restartPolicy":"Always","terminationGracePeriodSeconds":1},"status":{}}
    creationTimestamp: "2026-12-26T09:58:55Z"
    generation: 1
    name: reader
    namespace: default
    resourceVersion: "369"
    uid: db2030b0-1548-4cc8-b34d-d92c3249fa8f
  spec:
    containers:
    - command:
      - hog
      - "0"
      image: lab.test/hog:1
      imagePullPolicy: Never
      name: app
      resources:
        requests:
          memory: 16Mi
      securityContext:
        privileged: true
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: kernel
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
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
      lastTransitionTime: "2026-12-26T09:59:55Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:58:54Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:59:55Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:59:55Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:58:54Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        memory: 16Mi
      containerID: containerd://a3b7a315afe185b08878260af1c80f9449c59ed0af91fdbb5b35b8622ba021d6
      image: lab.test/hog:1
      imageID: sha256:52747cc0ddfb79a6c0e2b41b1f433d55eab88f8707473100913eb3dd1a3d9e7a
      lastState:
        terminated:
          containerID: containerd://0dd628dade69d076d870d11fb288c6c5fbea107ad794f5de683e01bd47f49b2c
          exitCode: 255
          finishedAt: "2026-12-26T09:59:33Z"
          reason: Unknown
          startedAt: "2026-12-26T09:59:07Z"
      name: app
      ready: true
      resources:
        requests:
          memory: 16Mi
      restartCount: 1
      started: true
      state:
        running:
          startedAt: "2026-12-26T09:59:54Z"
    hostIP: 10.77.0.101
    hostIPs:
    - ip: 10.77.0.101
    observedGeneration: 1
    phase: Running
    podIP: 10.79.1.8
    podIPs:
    - ip: 10.79.1.8
    qosClass: Burstable
    startTime: "2026-12-26T09:58:54Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{},"name":"too-small","namespace":"default"},"spec":{"containers":[{"command":["hog","0"],"image":"lab.test/hog:1","imagePullPolicy":"Never","name":"app","resources":{"limits":{"memory":"1Mi"},"requests":{"memory":"1Mi"}}}],"nodeName":"kernel","restartPolicy":"Never","terminationGracePeriodSeconds":1},"status":{}}
    creationTimestamp: "2026-12-26T09:58:55Z"
    generation: 1
    name: too-small
    namespace: default
    resourceVersion: "248"
    uid: 4986a8eb-c593-470d-882f-5d5ae2cc3243
  spec:
    containers:
    - command:
      - hog
      - "0"
      image: lab.test/hog:1
      imagePullPolicy: Never
      name: app
      resources:
        limits:
          memory: 1Mi
        requests:
          memory: 1Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: kernel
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
      lastTransitionTime: "2026-12-26T09:58:54Z"
      observedGeneration: 1
      status: "False"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:58:54Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:58:54Z"
      message: 'containers with unready status: [app]'
      observedGeneration: 1
      reason: ContainersNotReady
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:58:54Z"
      message: 'containers with unready status: [app]'
      observedGeneration: 1
      reason: ContainersNotReady
      status: "False"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T09:58:54Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - image: lab.test/hog:1
      imageID: ""
      lastState: {}
      name: app
      ready: false
      restartCount: 0
      started: false
      state:
        waiting:
          reason: ContainerCreating
    hostIP: 10.77.0.101
    hostIPs:
    - ip: 10.77.0.101
    observedGeneration: 1
    phase: Pending
    qosClass: Burstable
    startTime: "2026-12-26T09:58:54Z"
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:58:52Z"
  involvedObject:
    kind: Node
    name: kernel
    uid: kernel
  kind: Event
  lastTimestamp: "2026-12-26T09:58:52Z"
  message: Starting kubelet.
  metadata:
    creationTimestamp: "2026-12-26T09:58:53Z"
    name: kernel.18f4c557f28cb7b3
    namespace: default
    resourceVersion: "220"
    uid: e3864b61-ba68-4ccf-a984-11be15512c8b
  reason: Starting
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:58:53Z"
  involvedObject:
    kind: Node
    name: kernel
    uid: kernel
  kind: Event
  lastTimestamp: "2026-12-26T09:58:53Z"
  message: invalid capacity 0 on image filesystem
  metadata:
    creationTimestamp: "2026-12-26T09:58:53Z"
    name: kernel.18f4c55815d3071b
    namespace: default
    resourceVersion: "221"
    uid: 98bcadd3-427c-4d56-bf66-82829ea92efd
  reason: InvalidDiskCapacity
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Warning
- apiVersion: v1
  count: 3
  eventTime: null
  firstTimestamp: "2026-12-26T09:58:53Z"
  involvedObject:
    kind: Node
    name: kernel
    uid: kernel
  kind: Event
  lastTimestamp: "2026-12-26T09:58:53Z"
  message: 'Node kernel status is now: NodeHasSufficientMemory'
  metadata:
    creationTimestamp: "2026-12-26T09:58:54Z"
    name: kernel.18f4c5581d6d70cb
    namespace: default
    resourceVersion: "229"
    uid: 23103eb0-1912-4cf0-85fe-a2258c43d4c3
  reason: NodeHasSufficientMemory
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 3
  eventTime: null
  firstTimestamp: "2026-12-26T09:58:53Z"
  involvedObject:
    kind: Node
    name: kernel
    uid: kernel
  kind: Event
  lastTimestamp: "2026-12-26T09:58:53Z"
  message: 'Node kernel status is now: NodeHasNoDiskPressure'
  metadata:
    creationTimestamp: "2026-12-26T09:58:54Z"
    name: kernel.18f4c5581d7287a2
    namespace: default
    resourceVersion: "232"
    uid: 242d4476-2b4c-4b1d-a6ef-d9fa1b99919a
  reason: NodeHasNoDiskPressure
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 3
  eventTime: null
  firstTimestamp: "2026-12-26T09:58:53Z"
  involvedObject:
    kind: Node
    name: kernel
    uid: kernel
  kind: Event
  lastTimestamp: "2026-12-26T09:58:53Z"
  message: 'Node kernel status is now: NodeHasSufficientPID'
  metadata:
    creationTimestamp: "2026-12-26T09:58:54Z"
    name: kernel.18f4c5581d769257
    namespace: default
    resourceVersion: "233"
    uid: 636720cc-1e12-4753-b01d-6d8af65b971b
  reason: NodeHasSufficientPID
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:58:53Z"
  involvedObject:
    kind: Node
    name: kernel
    uid: kernel
  kind: Event
  lastTimestamp: "2026-12-26T09:58:53Z"
  message: Updated Node Allocatable limit across pods
  metadata:
    creationTimestamp: "2026-12-26T09:58:54Z"
    name: kernel.18f4c5582d1ea9de
    namespace: default
    resourceVersion: "228"
    uid: 434b6808-d5c0-4a17-ac08-e96c785b2502
  reason: NodeAllocatableEnforced
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:58:54Z"
  involvedObject:
    kind: Node
    name: kernel
    uid: kernel
  kind: Event
  lastTimestamp: "2026-12-26T09:58:54Z"
  message: 'Node kernel status is now: NodeReady'
  metadata:
    creationTimestamp: "2026-12-26T09:58:54Z"
    name: kernel.18f4c5584803667b
    namespace: default
    resourceVersion: "238"
    uid: 9beecb5c-c99e-456f-846c-3c2bf5bab275
  reason: NodeReady
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:58:57Z"
  involvedObject:
    apiVersion: v1
    kind: Node
    name: kernel
    uid: bb8cc1bd-19e0-44b0-8abb-bc9550a098f5
  kind: Event
  lastTimestamp: "2026-12-26T09:58:57Z"
  message: 'Node kernel event: Registered Node kernel in Controller'
  metadata:
    creationTimestamp: "2026-12-26T09:58:57Z"
    name: kernel.18f4c55927845c08
    namespace: default
    resourceVersion: "272"
    uid: 284bf3b0-9af3-4d53-9e33-feab49615c34
  reason: RegisteredNode
  reportingComponent: node-controller
  reportingInstance: ""
  source:
    component: node-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:39Z"
  involvedObject:
    kind: Node
    name: kernel
    uid: kernel
  kind: Event
  lastTimestamp: "2026-12-26T09:59:39Z"
  message: Starting kubelet.
  metadata:
    creationTimestamp: "2026-12-26T09:59:39Z"
    name: kernel.18f4c562dcb98490
    namespace: default
    resourceVersion: "328"
    uid: bfce4d40-49d0-4609-a73f-7745d63f6a71
  reason: Starting
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:40Z"
  involvedObject:
    kind: Node
    name: kernel
    uid: kernel
  kind: Event
  lastTimestamp: "2026-12-26T09:59:40Z"
  message: invalid capacity 0 on image filesystem
  metadata:
    creationTimestamp: "2026-12-26T09:59:40Z"
    name: kernel.18f4c5631848e4d8
    namespace: default
    resourceVersion: "330"
    uid: 15099869-bd55-444a-9029-c56b6248cc62
  reason: InvalidDiskCapacity
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Warning
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:41Z"
  involvedObject:
    kind: Node
    name: kernel
    uid: kernel
  kind: Event
  lastTimestamp: "2026-12-26T09:59:41Z"
  message: Updated Node Allocatable limit across pods
  metadata:
    creationTimestamp: "2026-12-26T09:59:41Z"
    name: kernel.18f4c56359c9f152
    namespace: default
    resourceVersion: "333"
    uid: 15953704-9f74-4fac-9745-64089f262f31
  reason: NodeAllocatableEnforced
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:41Z"
  involvedObject:
    kind: Node
    name: kernel
    uid: kernel
  kind: Event
  lastTimestamp: "2026-12-26T09:59:41Z"
  message: 'Node kernel status is now: NodeHasSufficientMemory'
  metadata:
    creationTimestamp: "2026-12-26T09:59:42Z"
    name: kernel.18f4c5636418cf89
    namespace: default
    resourceVersion: "334"
    uid: b2ec7f9c-8c0b-4021-a020-bb4fc9662c02
  reason: NodeHasSufficientMemory
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:41Z"
  involvedObject:
    kind: Node
    name: kernel
    uid: kernel
  kind: Event
  lastTimestamp: "2026-12-26T09:59:41Z"
  message: 'Node kernel status is now: NodeHasNoDiskPressure'
  metadata:
    creationTimestamp: "2026-12-26T09:59:42Z"
    name: kernel.18f4c5636423ede8
    namespace: default
    resourceVersion: "335"
    uid: bfdf8280-0def-40ab-b4f0-be588f85751f
  reason: NodeHasNoDiskPressure
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:41Z"
  involvedObject:
    kind: Node
    name: kernel
    uid: kernel
  kind: Event
  lastTimestamp: "2026-12-26T09:59:41Z"
  message: 'Node kernel status is now: NodeHasSufficientPID'
  metadata:
    creationTimestamp: "2026-12-26T09:59:42Z"
    name: kernel.18f4c563642a058b
    namespace: default
    resourceVersion: "336"
    uid: 38b2c4e3-3901-438a-80ab-37d90ac7803e
  reason: NodeHasSufficientPID
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:41Z"
  involvedObject:
    kind: Node
    name: kernel
    uid: kernel
  kind: Event
  lastTimestamp: "2026-12-26T09:59:41Z"
  message: 'Node kernel has been rebooted, boot id: c28cb588-4e64-4677-8c3f-7038589e5fe5'
  metadata:
    creationTimestamp: "2026-12-26T09:59:42Z"
    name: kernel.18f4c56369f5dcfc
    namespace: default
    resourceVersion: "337"
    uid: 31596dc0-9435-4d18-aad4-6f325c9b4da1
  reason: Rebooted
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Warning
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:58:54Z"
  involvedObject:
    kind: Node
    name: kubelet
    uid: kubelet
  kind: Event
  lastTimestamp: "2026-12-26T09:58:54Z"
  message: Starting kubelet.
  metadata:
    creationTimestamp: "2026-12-26T09:58:54Z"
    name: kubelet.18f4c5586758a953
    namespace: default
    resourceVersion: "235"
    uid: fcda2cf2-a4de-416a-93be-19f48dbcc26c
  reason: Starting
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:58:55Z"
  involvedObject:
    kind: Node
    name: kubelet
    uid: kubelet
  kind: Event
  lastTimestamp: "2026-12-26T09:58:55Z"
  message: invalid capacity 0 on image filesystem
  metadata:
    creationTimestamp: "2026-12-26T09:58:55Z"
    name: kubelet.18f4c5588fb26457
    namespace: default
    resourceVersion: "243"
    uid: 94fbcd57-73ba-4b2b-9eb3-d0a968b269f3
  reason: InvalidDiskCapacity
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Warning
- apiVersion: v1
  count: 3
  eventTime: null
  firstTimestamp: "2026-12-26T09:58:55Z"
  involvedObject:
    kind: Node
    name: kubelet
    uid: kubelet
  kind: Event
  lastTimestamp: "2026-12-26T09:58:56Z"
  message: 'Node kubelet status is now: NodeHasSufficientMemory'
  metadata:
    creationTimestamp: "2026-12-26T09:58:55Z"
    name: kubelet.18f4c558a62ca53d
    namespace: default
    resourceVersion: "257"
    uid: aecd5bed-211b-4cd6-9eed-976a721680c3
  reason: NodeHasSufficientMemory
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Normal
- apiVersion: v1
  count: 3
  eventTime: null
  firstTimestamp: "2026-12-26T09:58:55Z"
  involvedObject:
    kind: Node
    name: kubelet
    uid: kubelet
  kind: Event
  lastTimestamp: "2026-12-26T09:58:56Z"
  message: 'Node kubelet status is now: NodeHasNoDiskPressure'
  metadata:
    creationTimestamp: "2026-12-26T09:58:55Z"
    name: kubelet.18f4c558a63593d0
    namespace: default
    resourceVersion: "258"
    uid: 77d3cc0f-fbbc-434e-8fca-898c89c9efe6
  reason: NodeHasNoDiskPressure
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Normal
- apiVersion: v1
  count: 3
  eventTime: null
  firstTimestamp: "2026-12-26T09:58:55Z"
  involvedObject:
    kind: Node
    name: kubelet
    uid: kubelet
  kind: Event
  lastTimestamp: "2026-12-26T09:58:56Z"
  message: 'Node kubelet status is now: NodeHasSufficientPID'
  metadata:
    creationTimestamp: "2026-12-26T09:58:55Z"
    name: kubelet.18f4c558a63a56f9
    namespace: default
    resourceVersion: "259"
    uid: 18773463-5845-4777-a6ec-13f66d6fa781
  reason: NodeHasSufficientPID
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:58:55Z"
  involvedObject:
    kind: Node
    name: kubelet
    uid: kubelet
  kind: Event
  lastTimestamp: "2026-12-26T09:58:55Z"
  message: Updated Node Allocatable limit across pods
  metadata:
    creationTimestamp: "2026-12-26T09:58:55Z"
    name: kubelet.18f4c558b1a3967b
    namespace: default
    resourceVersion: "253"
    uid: 03455fc2-da3a-4802-a99a-a4a4b5e98a10
  reason: NodeAllocatableEnforced
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:58:56Z"
  involvedObject:
    kind: Node
    name: kubelet
    uid: kubelet
  kind: Event
  lastTimestamp: "2026-12-26T09:58:56Z"
  message: 'Node kubelet status is now: NodeReady'
  metadata:
    creationTimestamp: "2026-12-26T09:58:56Z"
    name: kubelet.18f4c558ccd44347
    namespace: default
    resourceVersion: "261"
    uid: 511405d6-a421-4520-a440-f22513603ff8
  reason: NodeReady
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:58:57Z"
  involvedObject:
    apiVersion: v1
    kind: Node
    name: kubelet
    uid: 4066ffbf-8d37-4f61-9fdf-2dbe161c5408
  kind: Event
  lastTimestamp: "2026-12-26T09:58:57Z"
  message: 'Node kubelet event: Registered Node kubelet in Controller'
  metadata:
    creationTimestamp: "2026-12-26T09:58:57Z"
    name: kubelet.18f4c559279a19de
    namespace: default
    resourceVersion: "273"
    uid: 3d4e2c43-c22c-4ba5-8fbe-8177c3f0ddf6
  reason: RegisteredNode
  reportingComponent: node-controller
  reportingInstance: ""
  source:
    component: node-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T10:01:00Z"
  involvedObject:
    kind: Node
    name: kubelet
    uid: kubelet
  kind: Event
  lastTimestamp: "2026-12-26T10:01:00Z"
  message: Attempting to reclaim memory
  metadata:
    creationTimestamp: "2026-12-26T10:01:00Z"
    name: kubelet.18f4c5759afc6cb5
    namespace: default
    resourceVersion: "414"
    uid: 4f15750e-d8b8-4d66-b59f-e2408ac2b474
  reason: EvictionThresholdMet
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Warning
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:52Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: late-job-v6ddv
    namespace: default
    resourceVersion: "356"
    uid: 44672263-aee7-4d1e-9e43-1ca8702b1ca9
  kind: Event
  lastTimestamp: "2026-12-26T09:59:52Z"
  message: Container image "lab.test/hog:1" already present on machine
  metadata:
    creationTimestamp: "2026-12-26T09:59:52Z"
    name: late-job-v6ddv.18f4c565e5c8d496
    namespace: default
    resourceVersion: "362"
    uid: 0231909b-de94-4a05-aea9-060e05471723
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:52Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: late-job-v6ddv
    namespace: default
    resourceVersion: "356"
    uid: 44672263-aee7-4d1e-9e43-1ca8702b1ca9
  kind: Event
  lastTimestamp: "2026-12-26T09:59:52Z"
  message: 'Created container: app'
  metadata:
    creationTimestamp: "2026-12-26T09:59:52Z"
    name: late-job-v6ddv.18f4c565f5eee886
    namespace: default
    resourceVersion: "364"
    uid: f0be3679-759f-4371-9a01-42c385cac172
  reason: Created
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:54Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: late-job-v6ddv
    namespace: default
    resourceVersion: "356"
    uid: 44672263-aee7-4d1e-9e43-1ca8702b1ca9
  kind: Event
  lastTimestamp: "2026-12-26T09:59:54Z"
  message: Started container app
  metadata:
    creationTimestamp: "2026-12-26T09:59:54Z"
    name: late-job-v6ddv.18f4c566514fbabc
    namespace: default
    resourceVersion: "366"
    uid: 82ecd3fe-1515-4ead-8379-d187656b62d6
  reason: Started
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T10:00:34Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: late-job-v6ddv
    namespace: default
    resourceVersion: "356"
    uid: 44672263-aee7-4d1e-9e43-1ca8702b1ca9
  kind: Event
  lastTimestamp: "2026-12-26T10:00:34Z"
  message: Stopping container app
  metadata:
    creationTimestamp: "2026-12-26T10:00:34Z"
    name: late-job-v6ddv.18f4c56f8b3fd28f
    namespace: default
    resourceVersion: "394"
    uid: b1dbbd99-5a1e-4f6c-bd00-f197fa41c30d
  reason: Killing
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:49Z"
  involvedObject:
    apiVersion: batch/v1
    kind: Job
    name: late-job
    namespace: default
    resourceVersion: "355"
    uid: 07adcb43-9d39-46bd-a4ff-9ba713e16484
  kind: Event
  lastTimestamp: "2026-12-26T09:59:49Z"
  message: 'Created pod: late-job-v6ddv'
  metadata:
    creationTimestamp: "2026-12-26T09:59:49Z"
    name: late-job.18f4c565397eae98
    namespace: default
    resourceVersion: "357"
    uid: d4729d4b-108c-4083-923b-b45917ce77ad
  reason: SuccessfulCreate
  reportingComponent: job-controller
  reportingInstance: ""
  source:
    component: job-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T10:00:34Z"
  involvedObject:
    apiVersion: batch/v1
    kind: Job
    name: late-job
    namespace: default
    resourceVersion: "370"
    uid: 07adcb43-9d39-46bd-a4ff-9ba713e16484
  kind: Event
  lastTimestamp: "2026-12-26T10:00:34Z"
  message: 'Deleted pod: late-job-v6ddv'
  metadata:
    creationTimestamp: "2026-12-26T10:00:34Z"
    name: late-job.18f4c56f86275a5b
    namespace: default
    resourceVersion: "390"
    uid: d9b14ec9-77c3-4e30-90d9-ab03ca62dd11
  reason: SuccessfulDelete
  reportingComponent: job-controller
  reportingInstance: ""
  source:
    component: job-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T10:00:41Z"
  involvedObject:
    apiVersion: batch/v1
    kind: Job
    name: late-job
    namespace: default
    resourceVersion: "402"
    uid: 07adcb43-9d39-46bd-a4ff-9ba713e16484
  kind: Event
  lastTimestamp: "2026-12-26T10:00:41Z"
  message: Job was active longer than specified deadline
  metadata:
    creationTimestamp: "2026-12-26T10:00:41Z"
    name: late-job.18f4c5713511ced5
    namespace: default
    resourceVersion: "404"
    uid: dce9f193-c163-4213-b54b-3dd393d4391a
  reason: DeadlineExceeded
  reportingComponent: job-controller
  reportingInstance: ""
  source:
    component: job-controller
  type: Warning
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:07Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: late
    namespace: default
    resourceVersion: "266"
    uid: bbf0cd71-bb39-4f14-ad3b-6ac4d6612025
  kind: Event
  lastTimestamp: "2026-12-26T09:59:07Z"
  message: Container image "lab.test/hog:1" already present on machine
  metadata:
    creationTimestamp: "2026-12-26T09:59:07Z"
    name: late.18f4c55b6ab90096
    namespace: default
    resourceVersion: "288"
    uid: 8189fc22-45e3-4ecd-b3ac-a4353a3967e7
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:08Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: late
    namespace: default
    resourceVersion: "266"
    uid: bbf0cd71-bb39-4f14-ad3b-6ac4d6612025
  kind: Event
  lastTimestamp: "2026-12-26T09:59:08Z"
  message: 'Created container: app'
  metadata:
    creationTimestamp: "2026-12-26T09:59:08Z"
    name: late.18f4c55bb20c00d1
    namespace: default
    resourceVersion: "292"
    uid: 98e2215e-295f-46de-9fa6-f60ba636c83e
  reason: Created
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:13Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: late
    namespace: default
    resourceVersion: "266"
    uid: bbf0cd71-bb39-4f14-ad3b-6ac4d6612025
  kind: Event
  lastTimestamp: "2026-12-26T09:59:13Z"
  message: Started container app
  metadata:
    creationTimestamp: "2026-12-26T09:59:13Z"
    name: late.18f4c55cb4f55dde
    namespace: default
    resourceVersion: "303"
    uid: 8f03c1fa-dfd4-43be-9104-3dada389e89c
  reason: Started
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Normal
- apiVersion: v1
  count: 4
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:42Z"
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: late
    namespace: default
    resourceVersion: "266"
    uid: bbf0cd71-bb39-4f14-ad3b-6ac4d6612025
  kind: Event
  lastTimestamp: "2026-12-26T09:59:48Z"
  message: Pod was active on the node longer than the specified deadline
  metadata:
    creationTimestamp: "2026-12-26T09:59:42Z"
    name: late.18f4c563a4bcb354
    namespace: default
    resourceVersion: "354"
    uid: c29ebb25-332f-47e2-a029-d9d1c0298a73
  reason: DeadlineExceeded
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:43Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: late
    namespace: default
    resourceVersion: "266"
    uid: bbf0cd71-bb39-4f14-ad3b-6ac4d6612025
  kind: Event
  lastTimestamp: "2026-12-26T09:59:43Z"
  message: Stopping container app
  metadata:
    creationTimestamp: "2026-12-26T09:59:43Z"
    name: late.18f4c563be73c73c
    namespace: default
    resourceVersion: "342"
    uid: fd5af7b2-db11-4e17-9bf1-9aa9a5e66af9
  reason: Killing
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:05Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: leaker
    namespace: default
    resourceVersion: "268"
    uid: d555b5fb-5358-40b1-8390-61ec985d1de0
  kind: Event
  lastTimestamp: "2026-12-26T09:59:05Z"
  message: Container image "lab.test/hog:1" already present on machine
  metadata:
    creationTimestamp: "2026-12-26T09:59:05Z"
    name: leaker.18f4c55af379423c
    namespace: default
    resourceVersion: "281"
    uid: 8b8694e7-90c9-47ae-ae63-6fc96523dc0d
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:06Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: leaker
    namespace: default
    resourceVersion: "268"
    uid: d555b5fb-5358-40b1-8390-61ec985d1de0
  kind: Event
  lastTimestamp: "2026-12-26T09:59:06Z"
  message: 'Created container: app'
  metadata:
    creationTimestamp: "2026-12-26T09:59:06Z"
    name: leaker.18f4c55b1ee3a914
    namespace: default
    resourceVersion: "284"
    uid: d0f77fd3-585e-40e5-a4cc-523ee7815436
  reason: Created
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:11Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: leaker
    namespace: default
    resourceVersion: "268"
    uid: d555b5fb-5358-40b1-8390-61ec985d1de0
  kind: Event
  lastTimestamp: "2026-12-26T09:59:11Z"
  message: Started container app
  metadata:
    creationTimestamp: "2026-12-26T09:59:11Z"
    name: leaker.18f4c55c42b0e43d
    namespace: default
    resourceVersion: "296"
    uid: f3f21124-df72-470e-bd0f-0226e141f888
  reason: Started
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T10:01:00Z"
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: leaker
    namespace: default
    resourceVersion: "268"
    uid: d555b5fb-5358-40b1-8390-61ec985d1de0
  kind: Event
  lastTimestamp: "2026-12-26T10:01:00Z"
  message: 'The node was low on resource: memory. Threshold quantity: 600Mi, available:
    514688Ki. Container app was using 208Ki, request is 0, has larger consumption
    of memory. '
  metadata:
    annotations:
      offending_containers: app
      offending_containers_usage: 208Ki
      starved_resource: memory
    creationTimestamp: "2026-12-26T10:01:00Z"
    name: leaker.18f4c5759eeaa0cd
    namespace: default
    resourceVersion: "415"
    uid: 2111b2cd-6c7a-4d22-b407-7515dd385d81
  reason: Evicted
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Warning
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T10:01:00Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: leaker
    namespace: default
    resourceVersion: "268"
    uid: d555b5fb-5358-40b1-8390-61ec985d1de0
  kind: Event
  lastTimestamp: "2026-12-26T10:01:00Z"
  message: Stopping container app
  metadata:
    creationTimestamp: "2026-12-26T10:01:00Z"
    name: leaker.18f4c5759f440a4e
    namespace: default
    resourceVersion: "416"
    uid: eaffadb7-d4df-4ac2-ae57-d476ed60a4eb
  reason: Killing
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:58:57Z"
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: misplaced
    namespace: default
    resourceVersion: "267"
    uid: 799a137d-7b98-4708-b689-ceb60cc50e08
  kind: Event
  lastTimestamp: "2026-12-26T09:58:57Z"
  message: 'Predicate NodeAffinity failed: node(s) didn''t match Pod''s node affinity/selector'
  metadata:
    creationTimestamp: "2026-12-26T09:58:57Z"
    name: misplaced.18f4c5590419c7b7
    namespace: default
    resourceVersion: "269"
    uid: 4db7ce4f-edb4-4aad-b741-5cea03a7e1d0
  reason: NodeAffinity
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Warning
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:05Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: own-limit
    namespace: default
    resourceVersion: "241"
    uid: f522e423-916f-4d2c-82c1-8370b4d8c6bd
  kind: Event
  lastTimestamp: "2026-12-26T09:59:05Z"
  message: Container image "lab.test/hog:1" already present on machine
  metadata:
    creationTimestamp: "2026-12-26T09:59:05Z"
    name: own-limit.18f4c55ad3e1cef9
    namespace: default
    resourceVersion: "282"
    uid: 09c1a7b6-e68f-4e5d-9745-a5a25129ba49
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:06Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: own-limit
    namespace: default
    resourceVersion: "241"
    uid: f522e423-916f-4d2c-82c1-8370b4d8c6bd
  kind: Event
  lastTimestamp: "2026-12-26T09:59:06Z"
  message: 'Created container: app'
  metadata:
    creationTimestamp: "2026-12-26T09:59:06Z"
    name: own-limit.18f4c55b0bea4df6
    namespace: default
    resourceVersion: "286"
    uid: ff423514-c652-41e3-b954-76faff4c1069
  reason: Created
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:08Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: own-limit
    namespace: default
    resourceVersion: "241"
    uid: f522e423-916f-4d2c-82c1-8370b4d8c6bd
  kind: Event
  lastTimestamp: "2026-12-26T09:59:08Z"
  message: Started container app
  metadata:
    creationTimestamp: "2026-12-26T09:59:08Z"
    name: own-limit.18f4c55b8ed3ab8f
    namespace: default
    resourceVersion: "293"
    uid: 3cfebf20-a643-4a99-876a-4a826854a704
  reason: Started
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:08Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{helper}
    kind: Pod
    name: own-limit
    namespace: default
    resourceVersion: "241"
    uid: f522e423-916f-4d2c-82c1-8370b4d8c6bd
  kind: Event
  lastTimestamp: "2026-12-26T09:59:08Z"
  message: Container image "lab.test/hog:1" already present on machine
  metadata:
    creationTimestamp: "2026-12-26T09:59:08Z"
    name: own-limit.18f4c55b93890ddd
    namespace: default
    resourceVersion: "294"
    uid: 4aec244e-e801-4328-8523-f226e2066a5e
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:08Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{helper}
    kind: Pod
    name: own-limit
    namespace: default
    resourceVersion: "241"
    uid: f522e423-916f-4d2c-82c1-8370b4d8c6bd
  kind: Event
  lastTimestamp: "2026-12-26T09:59:08Z"
  message: 'Created container: helper'
  metadata:
    creationTimestamp: "2026-12-26T09:59:09Z"
    name: own-limit.18f4c55badda50d3
    namespace: default
    resourceVersion: "295"
    uid: e34031db-c5db-40d7-9edf-a7adc2adf816
  reason: Created
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:10Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{helper}
    kind: Pod
    name: own-limit
    namespace: default
    resourceVersion: "241"
    uid: f522e423-916f-4d2c-82c1-8370b4d8c6bd
  kind: Event
  lastTimestamp: "2026-12-26T09:59:10Z"
  message: Started container helper
  metadata:
    creationTimestamp: "2026-12-26T09:59:11Z"
    name: own-limit.18f4c55c2c77cc15
    namespace: default
    resourceVersion: "297"
    uid: 5936dcaf-a9c9-4ddc-bb0d-58698362f880
  reason: Started
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:15Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: pods-cgroup
    namespace: default
    resourceVersion: "302"
    uid: 09c4dff9-ef01-45b8-be5d-046c6816f03e
  kind: Event
  lastTimestamp: "2026-12-26T09:59:15Z"
  message: Container image "lab.test/hog:1" already present on machine
  metadata:
    creationTimestamp: "2026-12-26T09:59:15Z"
    name: pods-cgroup.18f4c55d2c05cce8
    namespace: default
    resourceVersion: "307"
    uid: e876e2b0-3868-433a-863a-3fb40afb6c12
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:15Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: pods-cgroup
    namespace: default
    resourceVersion: "302"
    uid: 09c4dff9-ef01-45b8-be5d-046c6816f03e
  kind: Event
  lastTimestamp: "2026-12-26T09:59:15Z"
  message: 'Created container: app'
  metadata:
    creationTimestamp: "2026-12-26T09:59:15Z"
    name: pods-cgroup.18f4c55d36a76972
    namespace: default
    resourceVersion: "309"
    uid: b0ef273c-684e-40d4-9a19-0c4931c2d0f5
  reason: Created
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:16Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: pods-cgroup
    namespace: default
    resourceVersion: "302"
    uid: 09c4dff9-ef01-45b8-be5d-046c6816f03e
  kind: Event
  lastTimestamp: "2026-12-26T09:59:16Z"
  message: Started container app
  metadata:
    creationTimestamp: "2026-12-26T09:59:17Z"
    name: pods-cgroup.18f4c55d8533af7f
    namespace: default
    resourceVersion: "312"
    uid: 87e66785-8440-45be-bc7a-9901df4ef956
  reason: Started
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 2
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:07Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: probed
    namespace: default
    resourceVersion: "265"
    uid: 8f969519-a352-4ffb-b0b7-12f104dc1459
  kind: Event
  lastTimestamp: "2026-12-26T09:59:39Z"
  message: Container image "lab.test/hog:1" already present on machine
  metadata:
    creationTimestamp: "2026-12-26T09:59:07Z"
    name: probed.18f4c55b620ad62c
    namespace: default
    resourceVersion: "326"
    uid: 9305350c-ecf5-4ed1-ac26-069f0dd83631
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Normal
- apiVersion: v1
  count: 2
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:08Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: probed
    namespace: default
    resourceVersion: "265"
    uid: 8f969519-a352-4ffb-b0b7-12f104dc1459
  kind: Event
  lastTimestamp: "2026-12-26T09:59:39Z"
  message: 'Created container: app'
  metadata:
    creationTimestamp: "2026-12-26T09:59:08Z"
    name: probed.18f4c55b94803089
    namespace: default
    resourceVersion: "327"
    uid: acb8c2ab-55e6-4a21-a883-59c4531482fd
  reason: Created
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Normal
- apiVersion: v1
  count: 2
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:12Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: probed
    namespace: default
    resourceVersion: "265"
    uid: 8f969519-a352-4ffb-b0b7-12f104dc1459
  kind: Event
  lastTimestamp: "2026-12-26T09:59:41Z"
  message: Started container app
  metadata:
    creationTimestamp: "2026-12-26T09:59:12Z"
    name: probed.18f4c55c979a688d
    namespace: default
    resourceVersion: "331"
    uid: fd8be277-05a6-42f3-afcf-c108f79b3d22
  reason: Started
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Normal
- apiVersion: v1
  count: 2
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:27Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: probed
    namespace: default
    resourceVersion: "265"
    uid: 8f969519-a352-4ffb-b0b7-12f104dc1459
  kind: Event
  lastTimestamp: "2026-12-26T09:59:37Z"
  message: |
    Liveness probe failed: cat: can't open '/tmp/healthy': No such file or directory
  metadata:
    creationTimestamp: "2026-12-26T09:59:27Z"
    name: probed.18f4c55fefd9067d
    namespace: default
    resourceVersion: "324"
    uid: f3acac2d-aa65-4be9-9bfe-bbd9047b0078
  reason: Unhealthy
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Warning
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:37Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: probed
    namespace: default
    resourceVersion: "265"
    uid: 8f969519-a352-4ffb-b0b7-12f104dc1459
  kind: Event
  lastTimestamp: "2026-12-26T09:59:37Z"
  message: Container app failed liveness probe, will be restarted
  metadata:
    creationTimestamp: "2026-12-26T09:59:37Z"
    name: probed.18f4c562559c23c8
    namespace: default
    resourceVersion: "325"
    uid: 4ce9ce5f-79a9-41a3-95fd-ad821102f22a
  reason: Killing
  reportingComponent: kubelet
  reportingInstance: kubelet
  source:
    component: kubelet
    host: kubelet
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:03Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: reader
    namespace: default
    resourceVersion: "240"
    uid: db2030b0-1548-4cc8-b34d-d92c3249fa8f
  kind: Event
  lastTimestamp: "2026-12-26T09:59:03Z"
  message: Container image "lab.test/hog:1" already present on machine
  metadata:
    creationTimestamp: "2026-12-26T09:59:04Z"
    name: reader.18f4c55a75aeddaf
    namespace: default
    resourceVersion: "278"
    uid: 66967f75-db98-47a5-a213-dbcde0563922
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:04Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: reader
    namespace: default
    resourceVersion: "240"
    uid: db2030b0-1548-4cc8-b34d-d92c3249fa8f
  kind: Event
  lastTimestamp: "2026-12-26T09:59:04Z"
  message: 'Created container: app'
  metadata:
    creationTimestamp: "2026-12-26T09:59:04Z"
    name: reader.18f4c55a9f67596f
    namespace: default
    resourceVersion: "279"
    uid: 2fa61ec9-deb0-4014-a622-cb90689f071a
  reason: Created
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:07Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: reader
    namespace: default
    resourceVersion: "240"
    uid: db2030b0-1548-4cc8-b34d-d92c3249fa8f
  kind: Event
  lastTimestamp: "2026-12-26T09:59:07Z"
  message: Started container app
  metadata:
    creationTimestamp: "2026-12-26T09:59:08Z"
    name: reader.18f4c55b78c9a3ba
    namespace: default
    resourceVersion: "290"
    uid: b41c3cb8-bc65-4e4e-b7cd-a0c6b850e19c
  reason: Started
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:43Z"
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: reader
    namespace: default
    resourceVersion: "291"
    uid: db2030b0-1548-4cc8-b34d-d92c3249fa8f
  kind: Event
  lastTimestamp: "2026-12-26T09:59:43Z"
  message: Pod sandbox changed, it will be killed and re-created.
  metadata:
    creationTimestamp: "2026-12-26T09:59:43Z"
    name: reader.18f4c563ba2c7ba6
    namespace: default
    resourceVersion: "343"
    uid: ea404b34-2e43-4340-bb54-ae3e7ed4f2d8
  reason: SandboxChanged
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:52Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: reader
    namespace: default
    resourceVersion: "291"
    uid: db2030b0-1548-4cc8-b34d-d92c3249fa8f
  kind: Event
  lastTimestamp: "2026-12-26T09:59:52Z"
  message: Container image "lab.test/hog:1" already present on machine
  metadata:
    creationTimestamp: "2026-12-26T09:59:52Z"
    name: reader.18f4c565dc7734bc
    namespace: default
    resourceVersion: "363"
    uid: 5d0550fd-4167-4506-8aa0-351decaa0cf6
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:52Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: reader
    namespace: default
    resourceVersion: "291"
    uid: db2030b0-1548-4cc8-b34d-d92c3249fa8f
  kind: Event
  lastTimestamp: "2026-12-26T09:59:52Z"
  message: 'Created container: app'
  metadata:
    creationTimestamp: "2026-12-26T09:59:52Z"
    name: reader.18f4c565f0d456dd
    namespace: default
    resourceVersion: "365"
    uid: 5cfb6276-0eed-40d3-a7fe-c9c1bff44b8c
  reason: Created
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:54Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: reader
    namespace: default
    resourceVersion: "291"
    uid: db2030b0-1548-4cc8-b34d-d92c3249fa8f
  kind: Event
  lastTimestamp: "2026-12-26T09:59:54Z"
  message: Started container app
  metadata:
    creationTimestamp: "2026-12-26T09:59:54Z"
    name: reader.18f4c56650beffdc
    namespace: default
    resourceVersion: "367"
    uid: d3569e46-da90-4a45-b8a7-b20974825958
  reason: Started
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Normal
- apiVersion: v1
  count: 2
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:02Z"
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: too-small
    namespace: default
    resourceVersion: "242"
    uid: 4986a8eb-c593-470d-882f-5d5ae2cc3243
  kind: Event
  lastTimestamp: "2026-12-26T09:59:19Z"
  message: 'Failed to create pod sandbox: rpc error: code = Unknown desc = failed
    to create containerd task: failed to create shim task: OCI runtime create failed:
    runc create failed: unable to start container process: container init was OOM-killed
    (memory limit too low?): unknown'
  metadata:
    creationTimestamp: "2026-12-26T09:59:03Z"
    name: too-small.18f4c55a3f81231a
    namespace: default
    resourceVersion: "314"
    uid: 8bcc46d6-a9d2-4d24-b2e7-3c523588ae47
  reason: FailedCreatePodSandBox
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Warning
- apiVersion: v1
  count: 5
  eventTime: null
  firstTimestamp: "2026-12-26T09:59:52Z"
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: too-small
    namespace: default
    resourceVersion: "248"
    uid: 4986a8eb-c593-470d-882f-5d5ae2cc3243
  kind: Event
  lastTimestamp: "2026-12-26T10:01:00Z"
  message: 'Failed to create pod sandbox: rpc error: code = Unknown desc = failed
    to create containerd task: failed to create shim task: OCI runtime create failed:
    runc create failed: unable to start container process: container init was OOM-killed
    (memory limit too low?): unknown'
  metadata:
    creationTimestamp: "2026-12-26T09:59:52Z"
    name: too-small.18f4c565d938f1ff
    namespace: default
    resourceVersion: "417"
    uid: 63f1602a-8300-4dc5-ac1c-21fd880d2e50
  reason: FailedCreatePodSandBox
  reportingComponent: kubelet
  reportingInstance: kernel
  source:
    component: kubelet
    host: kernel
  type: Warning
kind: List
metadata:
  resourceVersion: ""
