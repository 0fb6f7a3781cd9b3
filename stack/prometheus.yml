global:
  scrape_interval: 5s
  evaluation_interval: 5s
  # The addresses that alerts link to. Prometheus 3 fills them in from its environment; empty means the default.
  external_labels:
    muse_grafana_url: ${MUSE_GRAFANA_URL}
    muse_runbooks_url: ${MUSE_RUNBOOKS_URL}
    muse_trace_url: ${MUSE_EXPORTER_TRACE_URL}

rule_files:
  - ../alerts/rules.yml

alerting:
  # An alert is its labels, and changing a link must not make it a new one.
  alert_relabel_configs:
    - action: labeldrop
      regex: muse_.+_url
  alertmanagers:
    - static_configs:
        - targets: [alertmanager:9093]

scrape_configs:
  - job_name: muse-exporter
    static_configs:
      - targets: [exporter:19477]
    # The demo is a target only while its container runs.
    dns_sd_configs:
      - names: [demo.invalid]
        type: A
        port: 19477
        refresh_interval: 10s
    relabel_configs:
      - {source_labels: [__meta_dns_name], regex: .+, target_label: instance, replacement: demo}
      - {source_labels: [__meta_dns_name], regex: .+, target_label: demo, replacement: "true"}
      - {source_labels: [__meta_dns_name], regex: .+, target_label: ephemeral, replacement: "true"}

  - job_name: prometheus
    scrape_interval: 30s
    static_configs:
      - targets: [localhost:9090]

  - job_name: alertmanager
    scrape_interval: 30s
    static_configs:
      - targets: [alertmanager:9093]
