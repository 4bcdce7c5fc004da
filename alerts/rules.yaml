# Headroom, and the time left until a node evicts, from the series of the kubelets and kube-state-metrics.
# docs/history.md says what each rule needs.
groups:
  - name: kubectl-headroom
    interval: 15s
    rules:
      # These give each source a node label, and count duplicates once.
      - record: node:headroom_node_usage:bytes
        expr: |
          max by (cluster, node) (node_memory_working_set_bytes{node!=""})
          or max by (cluster, node) (container_memory_working_set_bytes{id="/", node!=""})
          or max by (cluster, node) (label_replace(
            node_memory_working_set_bytes{node=""} or container_memory_working_set_bytes{id="/", node=""},
            "node", "$1", "instance", "([^:]+).*"))
          or max by (cluster, node) (
            max by (cluster, internal_ip) (label_replace(
              node_memory_AnonPages_bytes + node_memory_Cached_bytes + node_memory_Buffers_bytes - node_memory_Inactive_file_bytes,
              "internal_ip", "$1", "instance", "\\[?(.+?)\\]?:\\d+"))
            * on (cluster, internal_ip) group_right max by (cluster, internal_ip, node) (kube_node_info))
      - record: node_pod:headroom_pod_usage:bytes
        expr: |
          max by (cluster, node, namespace, pod) (
            container_memory_working_set_bytes{pod!="", container="", image="", node!=""}
            or label_replace(container_memory_working_set_bytes{pod!="", container="", image="", node=""},
              "node", "$1", "instance", "([^:]+).*"))
          or sum by (cluster, node, namespace, pod) (max by (cluster, node, namespace, pod, container) (
            container_memory_working_set_bytes{pod!="", container!~"|POD", node!=""}))
      # The sum leaves out the samples that linger from finished pods.
      - record: node:headroom_pods_usage:bytes
        expr: |
          max by (cluster, node) (
            container_memory_working_set_bytes{id=~".*/(kubepods|[^/]*kubepods\\.slice)", node!=""}
            or label_replace(container_memory_working_set_bytes{id=~".*/(kubepods|[^/]*kubepods\\.slice)", node=""},
              "node", "$1", "instance", "([^:]+).*"))
          or sum by (cluster, node) (
            node_pod:headroom_pod_usage:bytes and on (cluster, namespace, pod) (
              label_replace(label_replace(kube_pod_status_phase{phase=~"Pending|Running"} == 1,
                "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)")))

      # The pods are evicted once they use this much: the threshold is already out of allocatable.
      - record: node:headroom_pods_room:bytes
        expr: |
          sum by (cluster, node) (max by (cluster, node, resource) (
            kube_node_status_allocatable{resource="memory"} or kube_node_status_capacity{resource=~"hugepages_.*"}))
      # The hard threshold shows only in the limit of the pods' cgroup. Where that is dropped, put yours in place of the last 0.
      - record: node:headroom_threshold:bytes
        expr: |
          clamp_min(
            max by (cluster, node) (
              container_spec_memory_limit_bytes{id=~".*/(kubepods|[^/]*kubepods\\.slice)", node!=""}
              or label_replace(container_spec_memory_limit_bytes{id=~".*/(kubepods|[^/]*kubepods\\.slice)", node=""},
                "node", "$1", "instance", "([^:]+).*"))
            - node:headroom_pods_room:bytes, 0)
          or node:headroom_pods_room:bytes * 0 + 0

      - record: node_signal:headroom_memory:bytes
        labels: {signal: allocatableMemory.available}
        expr: node:headroom_pods_room:bytes - node:headroom_pods_usage:bytes
      - record: node_signal:headroom_memory:bytes
        labels: {signal: memory.available}
        expr: |
          max by (cluster, node) (kube_node_status_capacity{resource="memory"})
          - node:headroom_node_usage:bytes - node:headroom_threshold:bytes
      - record: node:headroom_memory:bytes
        expr: min by (cluster, node) (node_signal:headroom_memory:bytes)

      # A leak lowers the headroom in two stretches running. Pods that start lower it in one.
      # With a scrape a minute, a stretch of 90s holds one new sample or two. So the rate is that of the whole,
      # up to twice that of either half.
      - record: node:headroom_memory_fall:bytes_per_second
        labels: {over: 3m}
        expr: |
          min without (part) (
            label_replace(node:headroom_memory:bytes offset 3m - node:headroom_memory:bytes, "part", "whole", "", "")
            or label_replace(4 * (node:headroom_memory:bytes offset 90s - node:headroom_memory:bytes), "part", "last", "", "")
            or label_replace(4 * (node:headroom_memory:bytes offset 3m - node:headroom_memory:bytes offset 90s), "part", "first", "", "")
          ) / 180 and node:headroom_memory:bytes offset 3m
      - record: node:headroom_memory_fall:bytes_per_second
        labels: {over: 1h}
        expr: |
          min without (half) (
            label_replace(node:headroom_memory:bytes offset 30m - node:headroom_memory:bytes, "half", "last", "", "")
            or label_replace(node:headroom_memory:bytes offset 1h - node:headroom_memory:bytes offset 30m, "half", "first", "", "")
          ) / 1800 and node:headroom_memory:bytes offset 1h
      # Absent while the headroom is not falling.
      - record: node:headroom_memory_time_left:seconds
        expr: clamp_min(node:headroom_memory:bytes, 0) / (max without (over) (node:headroom_memory_fall:bytes_per_second) > 0)

      - alert: NodeEvictsWithinMinutes
        expr: node:headroom_memory_time_left:seconds < 600
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "At this rate {{ $labels.node }} evicts a pod in {{ $value | humanizeDuration }}"
          description: "'kubectl headroom nodes {{ $labels.node }} -w' shows who is growing, and who goes first."
      - alert: NodeEvictsWithinHours
        expr: node:headroom_memory_time_left:seconds < 4 * 3600
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "At this rate {{ $labels.node }} evicts a pod in {{ $value | humanizeDuration }}"
          description: "'kubectl headroom pods node/{{ $labels.node }}' shows who goes first."
      - alert: NodeHeadroomNotRecorded
        expr: |
          max by (cluster, node) (kube_node_status_condition{condition="Ready", status="true"}) == 1
          unless node:headroom_memory:bytes
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "No memory series of {{ $labels.node }} are found, so nothing will warn of its evictions"
