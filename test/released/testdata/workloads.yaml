# For preemption/before: a rollout, a pod that exists, a paused Deployment, a misspelt field, a claim, and a rollout that stalls.
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2, strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}},
  template: {spec: {containers: [{name: app, resources: {requests: {memory: 100Mi}}}]}}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: bare}, spec: {containers: [{name: app, resouces: {}}],
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: paused}, spec: {paused: true, template: {spec: {containers: [{name: app}]}}}}
---
{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent},
  spec: {template: {spec: {containers: [{name: app, resources: {requests: {memory: 9Gi}}}]}}}}
