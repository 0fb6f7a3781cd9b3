# Remote write can deliver a failed scrape's stale markers before its `up`.
rule_files: [../rules.yml]
evaluation_interval: 5s

tests:
  - name: half a scrape resolves nothing, and does not hide that work was open
    interval: 5s
    input_series:
      - series: up{job="muse-exporter", instance="a", intermittent="true"}
        values: 1x25 0x60
      - series: muse_run_blockers{session_id="waiting", kind="approval", job="muse-exporter", instance="a", intermittent="true"}
        values: 1x23 stale
      - series: muse_run_heartbeat_state{session_id="waiting", state="CURRENT", job="muse-exporter", instance="a", intermittent="true"}
        values: 1x23 stale
    promql_expr_test:
      - eval_time: 5m
        expr: count by (alertname, severity) (ALERTS{alertname!="Watchdog", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{alertname="MuseRunBlocked", severity="warning"}'}
          - {value: 1, labels: '{alertname="MuseExporterDown", severity="warning"}'}
