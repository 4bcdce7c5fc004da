# promtool test rules alerts/rules_slow_test.yaml
# These cases last for hours or days, so they are evaluated less often than those in rules_test.yaml.
rule_files: [rules.yaml]
evaluation_interval: 2m
group_eval_order: [kubectl-headroom, kubectl-headroom-history]
tests:
  - name: a daily wave is quiet on its second day, and a wave that goes much deeper is not
    interval: 5m
    input_series:
      - {series: 'kube_node_status_allocatable{node="wave", resource="memory"}', values: 3000x328}
      - {series: 'container_memory_working_set_bytes{node="wave", id="/kubepods"}', values: 1000+50x35 2800-50x35 1000x215 1000+50x35 2800x3}
      - {series: 'kube_node_status_allocatable{node="deeper", resource="memory"}', values: 3000x328}
      - {series: 'container_memory_working_set_bytes{node="deeper", id="/kubepods"}', values: 1000+20x35 1720-20x35 1000x215 1000+50x35 2800x3}
    promql_expr_test:
      - expr: max by (node) (max_over_time(ALERTS[20h]))
        eval_time: 27h10m
        exp_samples:
          - {labels: '{node="deeper"}', value: 1}

  - name: the warning holds for a leak in hourly steps and for a leak beside a sawtooth, and one step raises none
    interval: 5m
    input_series:
      # This node evicts with the step at 7h.
      - {series: 'kube_node_status_allocatable{node="steps", resource="memory"}', values: 3000x84}
      - {series: 'container_memory_working_set_bytes{node="steps", id="/kubepods"}', values: 1200x23 1500x11 1800x11 2100x11 2400x11 2700x11 3000}
      # The peaks of this node reach the threshold at 7h10m.
      - {series: 'kube_node_status_allocatable{node="beside", resource="memory"}', values: 3000x87}
      - {series: 'container_memory_working_set_bytes{node="beside", id="/kubepods"}', values: 1200+200x2 1250+200x2 1300+200x2 1350+200x2 1400+200x2 1450+200x2 1500+200x2 1550+200x2 1600+200x2 1650+200x2 1700+200x2 1750+200x2 1800+200x2 1850+200x2 1900+200x2 1950+200x2 2000+200x2 2050+200x2 2100+200x2 2150+200x2 2200+200x2 2250+200x2 2300+200x2 2350+200x2 2400+200x2 2450+200x2 2500+200x2 2550+200x2 2600+200x2}
      - {series: 'kube_node_status_allocatable{node="one-step", resource="memory"}', values: 3000x84}
      - {series: 'container_memory_working_set_bytes{node="one-step", id="/kubepods"}', values: 500x35 2700x48}
      # This leak is fixed at 5h.
      - {series: 'kube_node_status_allocatable{node="fixed", resource="memory"}', values: 3000x84}
      - {series: 'container_memory_working_set_bytes{node="fixed", id="/kubepods"}', values: 1200+25x59 1200x24}
    promql_expr_test:
      # The value is the number of minutes, of the last 60, in which the alert fired.
      - expr: min by (node) (count_over_time(ALERTS{alertname="NodeEvictsWithinHours"}[1h:1m] offset 1s))
        eval_time: 7h
        exp_samples:
          - {labels: '{node="steps"}', value: 60}
          - {labels: '{node="beside"}', value: 60}
      - expr: max by (node) (max_over_time(ALERTS{node=~"one-step|fixed"}[7h]))
        eval_time: 7h
        exp_samples:
          - {labels: '{node="fixed"}', value: 1}

  - name: a disk that fills slowly
    interval: 5m
    input_series:
      - {series: 'kube_node_status_capacity{node="logs", resource="ephemeral_storage"}', values: 10000x48}
      - {series: 'container_fs_limit_bytes{node="logs", id="/", device="/dev/a"}', values: 10000x48}
      - {series: 'container_fs_usage_bytes{node="logs", id="/", device="/dev/a"}', values: 3000+100x48}
    promql_expr_test:
      - expr: max by (node, resource) (ALERTS{alertname="NodeEvictsWithinHours"})
        eval_time: 4h
        exp_samples:
          - {labels: '{node="logs", resource="disk"}', value: 1}

  - name: spikes that end by themselves raise no warning, though each is deeper than the one before
    interval: 5m
    input_series:
      - {series: 'kube_node_status_allocatable{node="spikes", resource="memory"}', values: 3000x84}
      - {series: 'container_memory_working_set_bytes{node="spikes", id="/kubepods"}', values: 1000x60 1600 1000x4 2100 1000x4 2600 1000x10}
    promql_expr_test:
      - expr: max by (node) (max_over_time(ALERTS[7h]))
        eval_time: 7h
        exp_samples: []
