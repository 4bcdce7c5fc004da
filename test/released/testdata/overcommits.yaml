# For the demo: it fits app-1 by requests, but not by real headroom.
{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {nodeSelector: {kubernetes.io/hostname: app-1},
  containers: [{name: app, resources: {requests: {memory: 500Mi, cpu: 1m}}}]}}
