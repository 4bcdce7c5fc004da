# promtool test rules alerts/rules_test.yaml
# Each node has 4000 bytes, of which 3000 are allocatable. 600 are reserved, and the threshold is 400.
rule_files: [rules.yaml]
evaluation_interval: 15s
tests:
  - name: every way to the headroom
    interval: 1m
    input_series:
      - {series: 'kube_node_status_capacity{node="whole", resource="memory"}', values: 4000x5}
      - {series: 'kube_node_status_allocatable{node="whole", resource="memory"}', values: 3000x5}
      - {series: 'container_memory_working_set_bytes{node="whole", id="/", replica="a"}', values: 2200x5}
      - {series: 'container_memory_working_set_bytes{node="whole", id="/", replica="b"}', values: 2200x5}
      - {series: 'container_memory_working_set_bytes{node="whole", id="/kubepods.slice"}', values: 2000x5}
      - {series: 'container_memory_working_set_bytes{node="whole", id="/kubepods.slice/kubepods-burstable.slice"}', values: 1900x5}
      # The prometheus chart's labels, and daemons that use more than their reservation.
      - {series: 'kube_node_status_capacity{node="chart", resource="memory"}', values: 4000x5}
      - {series: 'kube_node_status_allocatable{node="chart", resource="memory"}', values: 3000x5}
      - {series: 'container_memory_working_set_bytes{instance="chart", id="/"}', values: 3100x5}
      - {series: 'container_memory_working_set_bytes{instance="chart", id="/kubepods"}', values: 2000x5}
      - {series: 'container_spec_memory_limit_bytes{instance="chart", id="/kubepods"}', values: 3400x5}
      # kube-prometheus-stack's series: a pod with its sandbox and its container, and one that has been evicted.
      - {series: 'kube_node_status_capacity{node="stack", resource="memory"}', values: 4000x5}
      - {series: 'kube_node_status_allocatable{node="stack", resource="memory"}', values: 3000x5}
      - {series: 'kube_node_info{node="stack", internal_ip="10.0.0.3"}', values: 1x5}
      - {series: 'node_memory_AnonPages_bytes{instance="10.0.0.3:9100"}', values: 1000x5}
      - {series: 'node_memory_Cached_bytes{instance="10.0.0.3:9100"}', values: 900x5}
      - {series: 'node_memory_Buffers_bytes{instance="10.0.0.3:9100"}', values: 100x5}
      - {series: 'node_memory_Inactive_file_bytes{instance="10.0.0.3:9100"}', values: 500x5}
      - {series: 'container_memory_working_set_bytes{node="stack", namespace="n", pod="a"}', values: 1200x5}
      - {series: 'container_memory_working_set_bytes{node="stack", namespace="n", pod="a", image="pause"}', values: 1x5}
      - {series: 'container_memory_working_set_bytes{node="stack", namespace="n", pod="a", container="c", image="i"}', values: 700x5}
      - {series: 'container_memory_working_set_bytes{node="stack", namespace="n", pod="dead"}', values: 900x5}
      - {series: 'kube_pod_status_phase{namespace="n", pod="a", phase="Running"}', values: 1x5}
      - {series: 'kube_pod_status_phase{namespace="n", pod="dead", phase="Running"}', values: 0x5}
      # Grafana's: containers only. This node has hugepages too.
      - {series: 'kube_node_status_capacity{node="grafana", resource="memory"}', values: 4000x5}
      - {series: 'kube_node_status_capacity{node="grafana", resource="hugepages_2Mi"}', values: 200x5}
      - {series: 'kube_node_status_allocatable{node="grafana", resource="memory"}', values: 2800x5}
      - {series: 'node_memory_working_set_bytes{node="grafana"}', values: 900x5}
      - {series: 'container_memory_working_set_bytes{node="grafana", namespace="n", pod="b", container="c", image="i"}', values: 300x5}
      - {series: 'container_memory_working_set_bytes{node="grafana", namespace="n", pod="b", container="d", image="i"}', values: 400x5}
      - {series: 'kube_pod_status_phase{namespace="n", pod="b", phase="Running"}', values: 1x5}
    promql_expr_test:
      - expr: node:headroom_memory:bytes + 0
        eval_time: 3m
        exp_samples:
          - {labels: '{node="whole"}', value: 1000}
          - {labels: '{node="chart"}', value: 500}
          - {labels: '{node="stack"}', value: 1800}
          - {labels: '{node="grafana"}', value: 2300}
      - expr: node:headroom_node_usage:bytes{node="stack"} + 0
        eval_time: 3m
        exp_samples: [{labels: '{node="stack"}', value: 1500}]
      - expr: node:headroom_memory_time_left:seconds
        eval_time: 3m
        exp_samples: []

  - name: a fast leak fires before the eviction at 15m; a jump and a full, steady node never do
    interval: 1m
    input_series:
      - {series: 'kube_node_status_allocatable{node="leak", resource="memory"}', values: 3000x20}
      - {series: 'container_memory_working_set_bytes{node="leak", id="/kubepods"}', values: 1200x5 1200+200x9}
      - {series: 'kube_node_status_allocatable{node="jump", resource="memory"}', values: 3000x20}
      - {series: 'container_memory_working_set_bytes{node="jump", id="/kubepods"}', values: 500x7 2900x12}
      - {series: 'kube_node_status_allocatable{node="full", resource="memory"}', values: 3000x20}
      - {series: 'container_memory_working_set_bytes{node="full", id="/kubepods"}', values: 2950 2970 2950 2970 2950 2970 2950 2970 2950 2970 2950 2970}
    promql_expr_test:
      - expr: node:headroom_memory_time_left:seconds + 0
        eval_time: 10m
        exp_samples: [{labels: '{node="leak"}', value: 300}]
      - expr: max by (node) (max_over_time(ALERTS[20m]))
        eval_time: 15m
        exp_samples: [{labels: '{node="leak"}', value: 1}]
    alert_rule_test:
      - {alertname: NodeEvictsWithinMinutes, eval_time: 7m, exp_alerts: []}
      - alertname: NodeEvictsWithinMinutes
        eval_time: 10m
        exp_alerts:
          - exp_labels: {node: leak, severity: critical}
            exp_annotations:
              summary: At this rate leak evicts a pod in 5m 0s
              description: "'kubectl headroom nodes leak -w' shows who is growing, and who goes first."

  - name: a slow leak, and a node without series
    interval: 1m
    input_series:
      - {series: 'kube_node_status_allocatable{node="slow", resource="memory"}', values: 3000x120}
      - {series: 'container_memory_working_set_bytes{node="slow", id="/kubepods"}', values: 1200+10x120}
      - {series: 'kube_node_status_condition{node="slow", condition="Ready", status="true"}', values: 1x120}
      - {series: 'kube_node_status_condition{node="blind", condition="Ready", status="true"}', values: 1x120}
    alert_rule_test:
      - {alertname: NodeEvictsWithinMinutes, eval_time: 2h, exp_alerts: []}
      - alertname: NodeEvictsWithinHours
        eval_time: 2h
        exp_alerts:
          - exp_labels: {node: slow, severity: warning}
            exp_annotations:
              summary: At this rate slow evicts a pod in 1h 0m 0s
              description: "'kubectl headroom pods node/slow' shows who goes first."
      - alertname: NodeHeadroomNotRecorded
        eval_time: 20m
        exp_alerts:
          - exp_labels: {node: blind, severity: warning}
            exp_annotations:
              summary: No memory series of blind are found, so nothing will warn of its evictions
