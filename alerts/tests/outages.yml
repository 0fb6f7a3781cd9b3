# An exporter that dies, restarts, hangs or goes to sleep.
rule_files: [../rules.yml]
evaluation_interval: 1m

tests:
  - name: every run alert outlasts an hour's outage without starting over, and stops once acknowledged
    interval: 1m
    input_series:
      - series: up{job="muse-exporter", instance="a"}
        values: 1x69 0x59 1x20
      - series: muse_lane_threshold_seconds{lane="default", threshold="approval_deadline", job="muse-exporter", instance="a"}
        values: 600x69 stale _x59 600x20
      - series: muse_lane_threshold_seconds{lane="default", threshold="run_deadline", job="muse-exporter", instance="a"}
        values: 600x69 stale _x59 600x20
      - series: muse_run_state{session_id="stale", state="STALE_UNKNOWN", job="muse-exporter", instance="a", lane="default"}
        values: 1x69 stale _x59 1x20
      - series: muse_run_unconfirmed_effects{session_id="stale", job="muse-exporter", instance="a", lane="default"}
        values: 1x69 stale _x59 1x20
      - series: muse_run_blockers{session_id="blocked", kind="approval", job="muse-exporter", instance="a", lane="default"}
        values: 1x69 stale _x59 1x20
      - series: muse_run_blocked_since_timestamp_seconds{session_id="blocked", kind="approval", job="muse-exporter", instance="a", lane="default"}
        values: 0x69 stale _x59 0x20
      - series: muse_run_state{session_id="failed", state="FAILED", job="muse-exporter", instance="a", lane="default"}
        values: 1x69 stale _x59 1x20
      - series: muse_run_state{session_id="interrupted", state="INTERRUPTED", job="muse-exporter", instance="a", lane="default"}
        values: 1x69 stale _x59 1x20
      - series: muse_run_state{session_id="busy", state="RUNNING", job="muse-exporter", instance="a", lane="default"}
        values: 1x69 stale _x59 1x20
      - series: muse_run_start_timestamp_seconds{session_id="busy", job="muse-exporter", instance="a", lane="default"}
        values: 0x69 stale _x59 0x20
      - series: muse_run_model_retry_attempt{session_id="busy", error_kind="rate_limited", job="muse-exporter", instance="a", lane="default"}
        values: 3x69 stale _x59 3x20
      - series: muse_run_repeated_effects{session_id="busy", job="muse-exporter", instance="a", lane="default"}
        values: 1x69 stale _x59 1x20
      - series: muse_run_workspace_shared{session_id="busy", job="muse-exporter", instance="a", lane="default"}
        values: 1x69 stale _x59 1x20
      - series: muse_run_heartbeat_state{session_id="quiet", state="HEARTBEAT_OVERDUE", job="muse-exporter", instance="a", lane="default"}
        values: 1x69 stale _x59 1x20
      - series: muse_run_acknowledged{session_id="stale", job="muse-exporter", instance="a", lane="default"}
        values: _x140 1x10
      - series: muse_run_acknowledged{session_id="blocked", job="muse-exporter", instance="a", lane="default"}
        values: _x140 1x10
      - series: muse_run_acknowledged{session_id="failed", job="muse-exporter", instance="a", lane="default"}
        values: _x140 1x10
      - series: muse_run_acknowledged{session_id="interrupted", job="muse-exporter", instance="a", lane="default"}
        values: _x140 1x10
      - series: muse_run_acknowledged{session_id="busy", job="muse-exporter", instance="a", lane="default"}
        values: _x140 1x10
      - series: muse_run_acknowledged{session_id="quiet", job="muse-exporter", instance="a", lane="default"}
        values: _x140 1x10
    promql_expr_test:
      # A sample in each of the last 75 minutes, under one set of labels.
      - eval_time: 139m
        expr: count by (session_id, alertname, severity) (count_over_time(ALERTS{session_id!="", alertstate="firing"}[4470s]) == 75)
        exp_samples:
          - {value: 1, labels: '{session_id="stale", alertname="MuseRunStaleUnknown", severity="warning"}'}
          - {value: 1, labels: '{session_id="stale", alertname="MuseRunStaleUnknown", severity="critical"}'}
          - {value: 1, labels: '{session_id="stale", alertname="MuseRunUnconfirmedEffect", severity="warning"}'}
          - {value: 1, labels: '{session_id="blocked", alertname="MuseRunBlocked", severity="warning"}'}
          - {value: 1, labels: '{session_id="blocked", alertname="MuseRunBlockedOverdue", severity="critical"}'}
          - {value: 1, labels: '{session_id="failed", alertname="MuseRunFailed", severity="critical"}'}
          - {value: 1, labels: '{session_id="interrupted", alertname="MuseRunInterrupted", severity="warning"}'}
          - {value: 1, labels: '{session_id="busy", alertname="MuseRunPastDeadline", severity="warning"}'}
          - {value: 1, labels: '{session_id="busy", alertname="MuseRunNoMaterialChange", severity="warning"}'}
          - {value: 1, labels: '{session_id="busy", alertname="MuseRunProviderThrottled", severity="warning"}'}
          - {value: 1, labels: '{session_id="busy", alertname="MuseRunRepeatedEffect", severity="critical"}'}
          - {value: 1, labels: '{session_id="busy", alertname="MuseWorkspaceShared", severity="warning"}'}
          - {value: 1, labels: '{session_id="quiet", alertname="MuseRunHeartbeatOverdue", severity="info"}'}
      - eval_time: 100m
        expr: count by (instance, severity) (ALERTS{alertname="MuseExporterDown", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{instance="a", severity="critical"}'}
      - eval_time: 141m
        expr: count by (alertname) (ALERTS{alertname!="Watchdog", alertstate="firing"})
        exp_samples: []

  - name: a restart raises nothing and resolves nothing, but what changed meanwhile counts afterwards
    interval: 1m
    input_series:
      - series: up{job="muse-exporter", instance="a"}
        values: 1x4 0 1x9
      - series: muse_run_state{session_id="still", state="FAILED", job="muse-exporter", instance="a"}
        values: 1x4 stale 1x9
      - series: muse_run_state{session_id="resumed", state="FAILED", job="muse-exporter", instance="a"}
        values: 1x4 stale 0x9
      - series: muse_run_state{session_id="expired", state="FAILED", job="muse-exporter", instance="a"}
        values: 1x4 stale
    alert_rule_test:
      - {eval_time: 6m, alertname: MuseExporterDown, exp_alerts: []}
    promql_expr_test:
      - eval_time: 5m
        expr: count by (session_id, severity) (ALERTS{alertname="MuseRunFailed", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="still", severity="critical"}'}
          - {value: 1, labels: '{session_id="resumed", severity="critical"}'}
          - {value: 1, labels: '{session_id="expired", severity="critical"}'}
      - eval_time: 7m
        expr: count by (session_id, severity) (ALERTS{alertname="MuseRunFailed", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="still", severity="critical"}'}

  - name: a dead exporter is one alert, whatever its runs were about to raise
    interval: 1m
    input_series:
      - series: up{job="muse-exporter", instance="a"}
        values: 1x4 0x9 1x4
      - series: muse_run_state{session_id="running", state="RUNNING", job="muse-exporter", instance="a"}
        values: 1x4 stale
      - series: muse_run_blockers{session_id="just-asked", kind="approval", job="muse-exporter", instance="a"}
        values: 0x3 1 stale
    alert_rule_test:
      - {eval_time: 6m, alertname: MuseExporterDown, exp_alerts: []}
      - {eval_time: 15m, alertname: MuseExporterDown, exp_alerts: []}
    promql_expr_test:
      - eval_time: 14m
        expr: count by (alertname, severity) (ALERTS{alertname!="Watchdog", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{alertname="MuseExporterDown", severity="critical"}'}

  - name: a stuck exporter is one alert, though its runs all look silent
    interval: 1m
    input_series:
      - series: up{job="muse-exporter", instance="a"}
        values: 1x40
      - series: muse_exporter_last_pass_age_seconds{job="muse-exporter", instance="a"}
        values: 0x4 60+60x24 0x10
      - series: muse_run_state{session_id="working", state="STALE_UNKNOWN", job="muse-exporter", instance="a"}
        values: 0x24 1x4 0x10
      - series: muse_run_state{session_id="failed", state="FAILED", job="muse-exporter", instance="a"}
        values: 1x40
    alert_rule_test:
      - {eval_time: 5m, alertname: MuseExporterStuck, exp_alerts: []}
      - {eval_time: 31m, alertname: MuseExporterStuck, exp_alerts: []}
    promql_expr_test:
      - eval_time: 29m
        expr: count by (alertname, severity) (ALERTS{alertname!="Watchdog", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{alertname="MuseExporterStuck", severity="critical"}'}
          - {value: 1, labels: '{alertname="MuseRunFailed", severity="critical"}'}

  - name: a server that vanishes is down; a laptop only if work was open; an ephemeral target never
    interval: 1m
    input_series:
      - series: up{job="muse-exporter", instance="server"}
        values: 1x4 _x60 1x4
      - series: up{job="muse-exporter", instance="idle-laptop", intermittent="true"}
        values: 1x4 _x60 1x4
      - series: muse_run_state{session_id="done", state="COMPLETED", job="muse-exporter", instance="idle-laptop", intermittent="true"}
        values: 1x4
      - series: up{job="muse-exporter", instance="busy-laptop", intermittent="true"}
        values: 1x4 _x60 1x4
      - series: muse_run_state{session_id="busy", state="RUNNING", job="muse-exporter", instance="busy-laptop", intermittent="true"}
        values: 1x4
      - series: up{job="muse-exporter", instance="finished-laptop", intermittent="true"}
        values: 1x4 0x59 1x4
      - series: muse_run_state{session_id="finished", state="RUNNING", job="muse-exporter", instance="finished-laptop", intermittent="true"}
        values: 1x2 0x1 stale
      - series: up{job="muse-exporter", instance="scraped-laptop", intermittent="true"}
        values: 1x4 0x59 1x4
      - series: muse_run_heartbeat_state{session_id="waiting", state="CURRENT", job="muse-exporter", instance="scraped-laptop", intermittent="true"}
        values: 1x4 stale
      - series: up{job="muse-exporter", instance="acknowledged-laptop", intermittent="true"}
        values: 1x4 _x60 1x4
      - series: muse_run_state{session_id="seen", state="STALE_UNKNOWN", job="muse-exporter", instance="acknowledged-laptop", intermittent="true"}
        values: 1x4
      - series: muse_run_acknowledged{session_id="seen", job="muse-exporter", instance="acknowledged-laptop", intermittent="true"}
        values: 1x4
      - series: up{job="muse-exporter", instance="runner", ephemeral="true"}
        values: 1x4 stale
      - series: muse_run_state{session_id="job", state="FAILED", job="muse-exporter", instance="runner", ephemeral="true"}
        values: 1x4 stale
    alert_rule_test:
      - {eval_time: 4m, alertname: MuseExporterDown, exp_alerts: []}
      - {eval_time: 65m, alertname: MuseExporterDown, exp_alerts: []}
    promql_expr_test:
      - eval_time: 60m
        expr: count by (alertname, instance, severity) (ALERTS{alertname!="Watchdog", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{alertname="MuseExporterDown", instance="server", severity="critical"}'}
          - {value: 1, labels: '{alertname="MuseExporterDown", instance="busy-laptop", severity="warning"}'}
          - {value: 1, labels: '{alertname="MuseExporterDown", instance="scraped-laptop", severity="warning"}'}

  - name: a sleeping laptop's alert stays firing
    interval: 1m
    input_series:
      - series: up{job="muse-exporter", instance="a", intermittent="true"}
        values: 1x4
      - series: muse_run_state{session_id="failed", state="FAILED", job="muse-exporter", instance="a", intermittent="true"}
        values: 1x4
    promql_expr_test:
      - eval_time: 30m
        expr: count by (alertname, session_id) (ALERTS{alertname!="Watchdog", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{alertname="MuseRunFailed", session_id="failed"}'}

  - name: a host is retired by marking it ephemeral before removing it
    interval: 1m
    input_series:
      - series: up{job="muse-exporter", instance="a"}
        values: 0x4 stale
      - series: up{job="muse-exporter", instance="a", ephemeral="true"}
        values: _x5 0x1 stale
    alert_rule_test:
      - {eval_time: 20m, alertname: MuseExporterDown, exp_alerts: []}
    promql_expr_test:
      - eval_time: 4m
        expr: count by (instance, severity) (ALERTS{alertname="MuseExporterDown", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{instance="a", severity="critical"}'}

  - name: a crash loop is noticed
    interval: 1m
    input_series:
      - series: up{job="muse-exporter", instance="looping"}
        values: 1 0 1 0 1 0 1 0 1 0 1x20
      - series: up{job="muse-exporter", instance="restarted"}
        values: 1 0 1x28
    alert_rule_test:
      - {eval_time: 8m, alertname: MuseExporterFlapping, exp_alerts: []}
      - {eval_time: 20m, alertname: MuseExporterFlapping, exp_alerts: []}
    promql_expr_test:
      - eval_time: 10m
        expr: count by (alertname, instance) (ALERTS{alertname!="Watchdog", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{alertname="MuseExporterFlapping", instance="looping"}'}
