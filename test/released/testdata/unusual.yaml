# Each object makes fit print a note whose id has a subject.
{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: nowhere}, spec: {selector: {matchLabels: {app: nowhere}},
  template: {metadata: {labels: {app: nowhere}}, spec: {nodeSelector: {pool: missing}, containers: [{name: app, image: app}]}}}}
---
{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: custom}, spec: {replicas: 1,
  template: {spec: {containers: [{name: app, image: app, resources: {requests: {memory: 10Mi}}}]}}}}
