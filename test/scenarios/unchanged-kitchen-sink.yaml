# Templates full of what the API server defaults or rounds are applied again, and nothing rolls.
command: fit -f INPUT
nodes:
- {name: n1, memory: 4096Mi}
existing:
- &web
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 1
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}, annotations: {checksum/config: abc}}
      spec: &pod
        serviceAccount: default
        tolerations: [{key: spot, operator: Exists}, {key: pool, value: a, effect: NoSchedule}]
        securityContext: {runAsNonRoot: true, supplementalGroups: []}
        nodeSelector: {}
        affinity: {}
        initContainers: [{name: init, image: "registry.test:5000/init", resources: {}}]
        containers:
        - name: c
          image: app:1
          args: [--password=hunter2]
          ports: [{containerPort: 80, name: http}, {containerPort: 53, protocol: UDP}]
          resources: {requests: {cpu: 0.0105, memory: 0.1001Gi}, limits: {cpu: 1000m, memory: 1e9}}
          env:
          - {name: EMPTY, value: ""}
          - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
          - {name: LIMIT, valueFrom: {resourceFieldRef: {resource: limits.memory}}}
          envFrom: [{configMapRef: {name: settings}}]
          livenessProbe: {httpGet: {port: http}}
          readinessProbe: {grpc: {port: 81}}
          startupProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 0}
          lifecycle: {preStop: {httpGet: {port: 80}}, postStart: {sleep: {seconds: 1}}}
        volumes:
        - {name: bare}
        - {name: scratch, emptyDir: {medium: Memory, sizeLimit: 0.5Gi}}
        - {name: settings, configMap: {name: settings}}
        - {name: keys, secret: {secretName: keys, defaultMode: 256}}
        - {name: host, hostPath: {path: /var/log}}
        - {name: labels, downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}}
        - {name: token, projected: {sources: [{serviceAccountToken: {path: token}}, {secret: {name: keys}}]}}
- &db
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db}
  spec:
    replicas: 1
    selector: {matchLabels: {app: db}}
    template:
      metadata: {labels: {app: db}}
      spec: *pod
- &agent
  apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: agent}
  spec:
    selector: {matchLabels: {app: agent}}
    template:
      metadata: {labels: {app: agent}}
      spec: *pod
- &migrate
  apiVersion: batch/v1
  kind: Job
  metadata: {name: migrate}
  spec:
    template:
      metadata: {labels: {app: migrate}}
      spec: {<<: *pod, restartPolicy: Never}
input:
- *web
- *db
- *agent
- *migrate
expect:
  pods: {agent app:1 Ready: 1, db app:1 Ready: 1, migrate app:1 Ready: 1, web app:1 Ready: 1}
