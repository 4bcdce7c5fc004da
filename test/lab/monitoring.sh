# The lab's monitoring. Sourced by lab, whose settings and helpers it uses.
tools=$cache/monitoring/usr/bin

install_monitoring() (
  mkdir -p "$cache" && cd "$cache"
  exec 9>install.lock && flock 9
  if [[ ! -d monitoring ]]; then
    echo "lab: fetching Prometheus, node-exporter and VictoriaMetrics" >&2
    rm -rf monitoring.partial && mkdir -p monitoring.partial/debs
    apt-get update -qq
    # Unpacked, as installing them would start them as services.
    (cd monitoring.partial/debs && apt-get download -qq prometheus prometheus-node-exporter victoria-metrics)
    for deb in monitoring.partial/debs/*.deb; do dpkg-deb -x "$deb" monitoring.partial; done
    mv monitoring.partial monitoring
  fi
)

install_state_metrics() (
  cd "$cache"
  exec 9>install.lock && flock 9
  build_program kube-state-metrics k8s.io/kube-state-metrics/v2 v2.20.0
)

cmd_stores() {
  need_root
  install_monitoring
  echo "$tools"
}

cmd_monitor() {
  need_up
  install_monitoring
  install_state_metrics
  cd "$run"
  mkdir targets
  cat >prometheus.yaml <<EOF
global: {scrape_interval: 10s, evaluation_interval: 10s}
rule_files: ["$here/../../alerts/rules.yaml"]
scrape_configs:
  - job_name: kube-state-metrics
    static_configs: [{targets: ["127.0.0.1:8080"]}]
  - job_name: guests
    honor_labels: true
    tls_config: {insecure_skip_verify: true}
    file_sd_configs: [{files: [targets/*.json]}]
EOF
  spawn kube-state-metrics "$cache/bin/kube-state-metrics" --kubeconfig admin.conf --host 127.0.0.1 --telemetry-host 127.0.0.1
  spawn prometheus "$tools/prometheus" --config.file prometheus.yaml --storage.tsdb.path tsdb --web.listen-address "$host:9090"
  publish_prometheus
  await 120 kubectl get --raw /api/v1/namespaces/monitoring/services/prometheus:9090/proxy/-/ready
}

# The API server proxies only to an address that a Pod has. This one is never scheduled, so no kubelet corrects it.
# The endpoints controller refuses such a Pod, so its Endpoints are written here.
publish_prometheus() {
  inside kubectl apply -f - >/dev/null <<EOF
---
{apiVersion: v1, kind: Namespace, metadata: {name: monitoring}}
---
{apiVersion: v1, kind: Pod, metadata: {name: prometheus, namespace: monitoring},
 spec: {schedulerName: none, containers: [{name: prometheus, image: none}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: prometheus, namespace: monitoring, labels: {app.kubernetes.io/name: prometheus}},
 spec: {ports: [{name: web, port: 9090}]}}
---
{apiVersion: v1, kind: Endpoints, metadata: {name: prometheus, namespace: monitoring},
 subsets: [{addresses: [{ip: $host, targetRef: {kind: Pod, namespace: monitoring, name: prometheus}}], ports: [{name: web, port: 9090}]}]}
EOF
  inside kubectl patch pod prometheus -n monitoring --subresource status --type merge \
    -p "{\"status\": {\"podIP\": \"$host\", \"podIPs\": [{\"ip\": \"$host\"}]}}" >/dev/null
}

is_monitored() { [[ -d $run/targets ]]; }

# Labels the node's targets as the Prometheus operator does, which gives node-exporter no node.
scrape_node() {
  jq -n --arg node "$1" --arg ip "$2" '
    [("/metrics", "/metrics/cadvisor", "/metrics/resource") as $path
      | {targets: ["\($ip):10250"], labels: {job: "kubelet", $node, metrics_path: $path, __metrics_path__: $path, __scheme__: "https"}}]
    + [{targets: ["\($ip):9100"], labels: {job: "node-exporter"}}]' >"$run/targets/$1.json"
}
