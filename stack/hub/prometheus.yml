global:
  scrape_interval: 5s
  evaluation_interval: 5s
  # The addresses that alerts link to. Prometheus 3 fills them in from its environment; empty means the default.
  external_labels:
    muse_grafana_url: ${MUSE_GRAFANA_URL}
    muse_runbooks_url: ${MUSE_RUNBOOKS_URL}
    muse_trace_url: ${MUSE_EXPORTER_TRACE_URL}

# A laptop that was offline sends what it gathered meanwhile.
storage:
  tsdb:
    out_of_order_time_window: 1d

rule_files:
  - ../../alerts/rules.yml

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
    file_sd_configs:
      - files: [hosts.yml]

  - job_name: prometheus
    scrape_interval: 30s
    static_configs:
      - targets: [localhost:9090]

  - job_name: alertmanager
    scrape_interval: 30s
    static_configs:
      - targets: [alertmanager:9093]
