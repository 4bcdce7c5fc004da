groups:
  - name: headroom
    rules:
      - alert: NodeCloseToEvicting
        expr: headroom_node_state{state=~"tight|evicting"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} is {{ $labels.state }}; see 'kubectl headroom nodes {{ $labels.node }}'"
      - alert: NodeWillEvictSoon
        expr: predict_linear(headroom_node_memory_bytes[30m], 3600) < 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "At this rate {{ $labels.node }} evicts a pod within an hour"
      - alert: NodeHeadroomUnknown
        expr: headroom_node_kubelet_silent == 1 or on (node) headroom_node_state{state="unknown"} == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.node }} gives no figures, as a node that is out of memory does"
      - alert: HeadroomNotCollected
        expr: time() - headroom_observed_timestamp_seconds > 600 or absent(headroom_observed_timestamp_seconds)
        labels: {severity: warning}
        annotations:
          summary: "kubectl headroom has not reported for 10 minutes"
