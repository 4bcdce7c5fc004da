# Shift-H in k9s opens the node or pod under the cursor in kubectl headroom; q comes back.
# Copy this file into the plugins folder beside k9s' config.yaml, which `k9s info` shows.
# KUBECONFIG goes by the environment, as it may list several files, which --kubeconfig does not take.
plugins:
  headroom-node:
    shortCut: Shift-H
    description: Headroom
    scopes: [nodes]
    command: env
    args: [KUBECONFIG=$KUBECONFIG, kubectl, headroom, nodes, $NAME, --watch, --context=$CONTEXT]
  headroom-pod:
    shortCut: Shift-H
    description: Headroom
    scopes: [pods]
    command: env
    args: [KUBECONFIG=$KUBECONFIG, kubectl, headroom, pod, $NAME, --namespace=$NAMESPACE, --watch, --context=$CONTEXT]
