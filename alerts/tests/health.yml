# The exporter's health, and that of the alerting itself.
rule_files: [../rules.yml]
evaluation_interval: 1m

tests:
  - name: an unreadable store; being blind to processes is not one
    interval: 1m
    input_series:
      - series: muse_exporter_evidence_visible{job="muse-exporter", instance="bad", kind="store"}
        values: 0x9 1x4
      - series: muse_exporter_evidence_visible{job="muse-exporter", instance="container", kind="process"}
        values: 0x14
    alert_rule_test:
      - {eval_time: 4m, alertname: MuseStoreUnreadable, exp_alerts: []}
      - {eval_time: 11m, alertname: MuseStoreUnreadable, exp_alerts: []}
    promql_expr_test:
      - eval_time: 5m
        expr: count by (instance, severity) (ALERTS{alertname="MuseStoreUnreadable", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{instance="bad", severity="warning"}'}

  - name: errors while reading
    interval: 1m
    input_series:
      - series: muse_exporter_errors_total{job="muse-exporter", instance="bad", stage="session"}
        values: 0 1x30
      - series: muse_exporter_errors_total{job="muse-exporter", instance="fine", stage="read"}
        values: 3x31
    alert_rule_test:
      - {eval_time: 5m, alertname: MuseExporterErrors, exp_alerts: []}
      - {eval_time: 17m, alertname: MuseExporterErrors, exp_alerts: []}
    promql_expr_test:
      - eval_time: 6m
        expr: count by (instance, severity) (ALERTS{alertname="MuseExporterErrors", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{instance="bad", severity="warning"}'}

  - name: an unwritable state file
    interval: 1m
    input_series:
      - series: muse_exporter_state_writable{job="muse-exporter", instance="bad"}
        values: 0x4 1x4
      - series: muse_exporter_state_writable{job="muse-exporter", instance="blip"}
        values: 0 1x8
    alert_rule_test:
      - {eval_time: 1m, alertname: MuseStateUnwritable, exp_alerts: []}
      - {eval_time: 6m, alertname: MuseStateUnwritable, exp_alerts: []}
    promql_expr_test:
      - eval_time: 2m
        expr: count by (instance, severity) (ALERTS{alertname="MuseStateUnwritable", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{instance="bad", severity="warning"}'}

  - name: a failing notification channel
    interval: 1m
    input_series:
      - series: muse_exporter_channel_failing_seconds{job="muse-exporter", instance="bad", channel="ntfy"}
        values: 0+60x7 0x4
      - series: muse_exporter_channel_failing_seconds{job="muse-exporter", instance="blip", channel="ntfy"}
        values: 0+60x3 0x8
    alert_rule_test:
      - {eval_time: 4m, alertname: MuseChannelFailing, exp_alerts: []}
      - {eval_time: 11m, alertname: MuseChannelFailing, exp_alerts: []}
    promql_expr_test:
      - eval_time: 6m
        expr: count by (instance, severity) (ALERTS{alertname="MuseChannelFailing", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{instance="bad", severity="warning"}'}

  - name: omitted sessions; dormant ones are normal
    interval: 1m
    input_series:
      - series: muse_exporter_sessions{job="muse-exporter", instance="bad", status="omitted"}
        values: 3x9 0x4
      - series: muse_exporter_sessions{job="muse-exporter", instance="fine", status="dormant"}
        values: 900x14
    alert_rule_test:
      - {eval_time: 4m, alertname: MuseSessionsOmitted, exp_alerts: []}
      - {eval_time: 11m, alertname: MuseSessionsOmitted, exp_alerts: []}
    promql_expr_test:
      - eval_time: 5m
        expr: count by (instance, severity) (ALERTS{alertname="MuseSessionsOmitted", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{instance="bad", severity="warning"}'}

  - name: an outbox that does not drain
    interval: 1m
    input_series:
      - series: muse_exporter_oldest_pending_span_age_seconds{job="muse-exporter", instance="bad"}
        values: 0+60x20 0x4
      - series: muse_exporter_oldest_pending_span_age_seconds{job="muse-exporter", instance="busy"}
        values: 30x25
    alert_rule_test:
      - {eval_time: 15m, alertname: MuseSpansBacklog, exp_alerts: []}
      - {eval_time: 22m, alertname: MuseSpansBacklog, exp_alerts: []}
    promql_expr_test:
      - eval_time: 16m
        expr: count by (instance, severity) (ALERTS{alertname="MuseSpansBacklog", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{instance="bad", severity="warning"}'}

  - name: spans dropped or set aside within the hour
    interval: 1m
    input_series:
      - series: muse_exporter_spans_dropped_total{job="muse-exporter", instance="dropped", reason="overflow"}
        values: 0x1 5x70
      - series: muse_exporter_spans_set_aside{job="muse-exporter", instance="set-aside"}
        values: 0x1 5x70
      - series: muse_exporter_spans_dropped_total{job="muse-exporter", instance="long-ago", reason="rejected"}
        values: 5x72
    alert_rule_test:
      - {eval_time: 1m, alertname: MuseSpansDropped, exp_alerts: []}
      - {eval_time: 65m, alertname: MuseSpansDropped, exp_alerts: []}
    promql_expr_test:
      - eval_time: 2m
        expr: count by (instance, severity) (ALERTS{alertname="MuseSpansDropped", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{instance="dropped", severity="warning"}'}
          - {value: 1, labels: '{instance="set-aside", severity="warning"}'}

  - name: drift is a large share of unknown records or bad lines, not a few
    interval: 1m
    input_series:
      - series: muse_exporter_records_total{job="muse-exporter", instance="unknown"}
        values: 0+100x120
      - series: muse_exporter_unknown_records_total{job="muse-exporter", instance="unknown", type="a"}
        values: 0+30x30 900x89
      - series: muse_exporter_unknown_records_total{job="muse-exporter", instance="unknown", type="b"}
        values: 0+30x30 900x89
      - series: muse_exporter_records_total{job="muse-exporter", instance="unreadable"}
        values: 0x120
      - series: muse_exporter_bad_lines_total{job="muse-exporter", instance="unreadable", cause="malformed"}
        values: 0+20x30 600x89
      - series: muse_exporter_records_total{job="muse-exporter", instance="bookkeeping"}
        values: 0+1000x120
      - series: muse_exporter_unknown_records_total{job="muse-exporter", instance="bookkeeping", type="a"}
        values: 0+100x120
      - series: muse_exporter_bad_lines_total{job="muse-exporter", instance="bookkeeping", cause="malformed"}
        values: 0+1x120
      - series: muse_exporter_records_total{job="muse-exporter", instance="idle"}
        values: 0 5x119
      - series: muse_exporter_unknown_records_total{job="muse-exporter", instance="idle", type="a"}
        values: 0 5x119
    alert_rule_test:
      - {eval_time: 10m, alertname: MuseLogFormatDrift, exp_alerts: []}
      - {eval_time: 95m, alertname: MuseLogFormatDrift, exp_alerts: []}
    promql_expr_test:
      - eval_time: 15m
        expr: count by (instance, severity) (ALERTS{alertname="MuseLogFormatDrift", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{instance="unknown", severity="warning"}'}
          - {value: 1, labels: '{instance="unreadable", severity="warning"}'}

  - name: no exporter at all
    interval: 1m
    input_series:
      - series: up{job="muse-exporter", instance="a"}
        values: _x40 1x4
    alert_rule_test:
      - {eval_time: 29m, alertname: MuseExporterMissing, exp_alerts: []}
      - {eval_time: 40m, alertname: MuseExporterMissing, exp_alerts: []}
    promql_expr_test:
      - eval_time: 30m
        expr: count by (severity) (ALERTS{alertname="MuseExporterMissing", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{severity="warning"}'}

  - name: notifications that keep failing, at Alertmanager or on the way there
    interval: 1m
    input_series:
      - series: alertmanager_notifications_failed_total{integration="slack"}
        values: 0+1x10 10x10
      - series: alertmanager_notifications_failed_total{integration="email"}
        values: 0 1x20
      - series: prometheus_notifications_errors_total
        values: 0+1x10 10x10
    alert_rule_test:
      - {eval_time: 5m, alertname: MuseNotificationsFailing, exp_alerts: []}
      - {eval_time: 16m, alertname: MuseNotificationsFailing, exp_alerts: []}
    promql_expr_test:
      - eval_time: 6m
        expr: count by (integration, severity) (ALERTS{alertname="MuseNotificationsFailing", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{integration="slack", severity="critical"}'}
          - {value: 1, labels: '{severity="critical"}'}

  - name: the watchdog always fires
    interval: 1m
    input_series:
      - series: up{job="muse-exporter", instance="a"}
        values: 0x60
    promql_expr_test:
      - eval_time: 0m
        expr: count by (severity) (ALERTS{alertname="Watchdog", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{severity="none"}'}
      - eval_time: 1h
        expr: count by (severity) (ALERTS{alertname="Watchdog", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{severity="none"}'}
