# Remote write can deliver a scrape in two parts. Its `up` comes last.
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

  - name: half a scrape from a host that is back raises nothing for an acknowledged session
    interval: 5s
    input_series:
      - series: up{job="muse-exporter", instance="a"}
        values: 1x3 0x4 1x4
      - series: muse_run_state{session_id="seen", state="FAILED", job="muse-exporter", instance="a"}
        values: 1x3 stale _x3 1x5
      - series: muse_run_acknowledged{session_id="seen", job="muse-exporter", instance="a"}
        values: 1x3 stale _x4 1x4
    alert_rule_test:
      - {eval_time: 40s, alertname: MuseRunFailed, exp_alerts: []}
      - {eval_time: 45s, alertname: MuseRunFailed, exp_alerts: []}
