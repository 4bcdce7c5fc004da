groups:
  - name: headroom
    rules:
      - alert: NodeCloseToEvicting
        expr: headroom_node_state{state=~"tight|evicting"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} is {{ $labels.state }}; see 'kubectl headroom nodes {{ $labels.node }}'"
      - record: node_resource:headroom_reported:bytes
        expr: |
          label_replace(headroom_node_memory_bytes, "resource", "memory", "", "")
          or label_replace(min without (signal, kind) (headroom_signal_bytes{signal=~".*fs.available"}), "resource", "disk", "", "")
      # A fall counts only if it goes under half of the lowest headroom of the day before, so a cycle that has been seen is quiet.
      - record: node_resource:headroom_reported_in_an_hour:bytes
        expr: |
          predict_linear(node_resource:headroom_reported:bytes[30m], 3600)
          unless min_over_time(node_resource:headroom_reported:bytes[30m]) > 0.5 * min_over_time(node_resource:headroom_reported:bytes[25h] offset 1h)
      # The alert stays for 30 minutes after its last reason, so a pause in a leak does not resolve it.
      - alert: NodeWillEvictSoon
        expr: min_over_time(node_resource:headroom_reported_in_an_hour:bytes[30m]) < 0 and node_resource:headroom_reported:bytes offset 30m
        labels: {severity: warning}
        annotations:
          summary: "At this rate {{ $labels.node }} evicts a pod for {{ $labels.resource }} within an hour"
      - alert: NodeHeadroomUnknown
        expr: headroom_node_kubelet_silent == 1 or on (node) headroom_node_state{state="unknown"} == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.node }} reports no metrics. The node may be out of memory"
      - alert: HeadroomNotCollected
        expr: time() - headroom_observed_timestamp_seconds > 600 or absent(headroom_observed_timestamp_seconds)
        labels: {severity: warning}
        annotations:
          summary: "kubectl headroom has not reported for 10 minutes"
