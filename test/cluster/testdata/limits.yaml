# The pods of TestLimits, and of the recording test/recordings/limits.
---
# Rereads a file that just fits.
apiVersion: v1
kind: Pod
metadata: {name: cache}
spec:
  nodeName: swapping
  restartPolicy: Never
  volumes: [{name: data, emptyDir: {}}]
  containers:
  - name: app
    image: lab.test/hog:1
    command: [sh, -c, 'dd if=/dev/zero of=/data/f bs=1M count=86 conv=fsync; while sleep 10; do dd if=/data/f of=/dev/null bs=64k; done & exec hog 8']
    resources: {requests: {memory: 100Mi}, limits: {memory: 100Mi}}
    volumeMounts: [{name: data, mountPath: /data}]
---
# Rereads a file that does not fit beside its heap.
apiVersion: v1
kind: Pod
metadata: {name: thrash}
spec:
  nodeName: swapping
  restartPolicy: Never
  volumes: [{name: data, emptyDir: {}}]
  containers:
  - name: app
    image: lab.test/hog:1
    command: [sh, -c, 'dd if=/dev/zero of=/data/f bs=1M count=30 conv=fsync; while :; do dd if=/data/f of=/dev/null bs=64k; done 2>/dev/null & exec hog 80']
    resources: {requests: {memory: 100Mi, cpu: 200m}, limits: {memory: 100Mi, cpu: 200m}}
    volumeMounts: [{name: data, mountPath: /data}]
---
# Burstable, but with no swap, as its request is its limit.
apiVersion: v1
kind: Pod
metadata: {name: anonymous}
spec:
  nodeName: swapping
  restartPolicy: Never
  containers:
  - name: app
    image: lab.test/hog:1
    command: [sh, -c, 'exec hog 94']
    resources: {requests: {memory: 100Mi}, limits: {memory: 100Mi}}
---
# Guaranteed, and so with no swap.
apiVersion: v1
kind: Pod
metadata: {name: guaranteed}
spec:
  nodeName: swapping
  restartPolicy: Never
  containers:
  - name: app
    image: lab.test/hog:1
    command: [sh, -c, 'exec hog 94']
    resources: {requests: {memory: 100Mi, cpu: 250m}, limits: {memory: 100Mi, cpu: 250m}}
---
# Fills its limit with a memory-backed volume, which is not in its RSS.
apiVersion: v1
kind: Pod
metadata: {name: tmpfs}
spec:
  nodeName: swapping
  restartPolicy: Never
  volumes: [{name: data, emptyDir: {medium: Memory}}]
  containers:
  - name: app
    image: lab.test/hog:1
    command: [sh, -c, 'dd if=/dev/zero of=/data/f bs=1M count=86; exec hog 8']
    resources: {requests: {memory: 100Mi}, limits: {memory: 100Mi}}
    volumeMounts: [{name: data, mountPath: /data}]
---
# The volume stays charged to the pod, and to no running container.
apiVersion: v1
kind: Pod
metadata: {name: tmpfs-from-init}
spec:
  nodeName: swapping
  restartPolicy: Never
  volumes: [{name: data, emptyDir: {medium: Memory}}]
  initContainers:
  - name: fill
    image: lab.test/hog:1
    command: [sh, -c, 'dd if=/dev/zero of=/data/f bs=1M count=86']
    resources: {requests: {memory: 100Mi}, limits: {memory: 100Mi}}
    volumeMounts: [{name: data, mountPath: /data}]
  containers:
  - name: app
    image: lab.test/hog:1
    command: [sh, -c, 'exec hog 8']
    resources: {requests: {memory: 100Mi}, limits: {memory: 100Mi}}
    volumeMounts: [{name: data, mountPath: /data}]
---
# Fills its limit with shared memory, which the Summary cannot tell from cache.
apiVersion: v1
kind: Pod
metadata: {name: shm}
spec:
  nodeName: swapping
  restartPolicy: Never
  containers:
  - name: app
    image: lab.test/hog:1
    command: [sh, -c, 'dd if=/dev/zero of=/dev/shm/f bs=1M count=62; exec hog 32']
    resources: {requests: {memory: 100Mi}, limits: {memory: 100Mi}}
---
# Has a share of swap, of about 40Mi, and uses none.
apiVersion: v1
kind: Pod
metadata: {name: swap-free}
spec:
  nodeName: swapping
  restartPolicy: Never
  containers:
  - name: app
    image: lab.test/hog:1
    command: [sh, -c, 'exec hog 94']
    resources: {requests: {memory: 80Mi}, limits: {memory: 100Mi}}
---
# Grows until it has used most of the same share.
apiVersion: v1
kind: Pod
metadata: {name: swap-spent}
spec:
  nodeName: swapping
  restartPolicy: Never
  containers:
  - name: app
    image: lab.test/hog:1
    command:
    - sh
    - -c
    - while sleep 1; [ $(cat /sys/fs/cgroup/memory.swap.current) -lt 32000000 ]; do hog grow 1; done & exec hog 94
    resources: {requests: {memory: 80Mi}, limits: {memory: 100Mi}}
---
# Writes past the size of a memory-backed volume.
apiVersion: v1
kind: Pod
metadata: {name: full-volume}
spec:
  nodeName: swapping
  restartPolicy: Never
  volumes: [{name: data, emptyDir: {medium: Memory, sizeLimit: 16Mi}}]
  containers:
  - name: app
    image: lab.test/hog:1
    command: [sh, -c, 'dd if=/dev/zero of=/data/f bs=1M count=32; exec hog 8']
    resources: {requests: {memory: 100Mi}, limits: {memory: 100Mi}}
    volumeMounts: [{name: data, mountPath: /data}]
