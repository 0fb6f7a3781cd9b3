# Runs that are alive but not getting anywhere.
rule_files: [../rules.yml]
evaluation_interval: 1m

tests:
  - name: the deadline counts only while work is open
    interval: 1m
    input_series:
      - series: muse_lane_threshold_seconds{lane="default", threshold="run_deadline"}
        values: 600x30
      - series: muse_run_state{session_id="open", state="RUNNING", lane="default"}
        values: 1x19 0x10
      - series: muse_run_start_timestamp_seconds{session_id="open", lane="default"}
        values: 0x30
      - series: muse_run_state{session_id="done", state="COMPLETED", lane="default"}
        values: 1x30
      - series: muse_run_start_timestamp_seconds{session_id="done", lane="default"}
        values: 0x30
    alert_rule_test:
      - {eval_time: 10m, alertname: MuseRunPastDeadline, exp_alerts: []}
      - {eval_time: 21m, alertname: MuseRunPastDeadline, exp_alerts: []}
    promql_expr_test:
      - eval_time: 11m
        expr: count by (session_id, severity) (ALERTS{alertname="MuseRunPastDeadline", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="open", severity="warning"}'}

  - name: throttling must last, and other retries are not throttling
    interval: 1m
    input_series:
      - series: muse_run_model_retry_attempt{session_id="throttled", error_kind="rate_limited"}
        values: 1+1x5 stale
      - series: muse_run_model_retry_attempt{session_id="once", error_kind="rate_limited"}
        values: 1 stale
      - series: muse_run_model_retry_attempt{session_id="other", error_kind="transport"}
        values: 1+1x5 stale
    alert_rule_test:
      - {eval_time: 1m, alertname: MuseRunProviderThrottled, exp_alerts: []}
      - {eval_time: 7m, alertname: MuseRunProviderThrottled, exp_alerts: []}
    promql_expr_test:
      - eval_time: 2m
        expr: count by (session_id, severity) (ALERTS{alertname="MuseRunProviderThrottled", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="throttled", severity="warning"}'}

  - name: an hour of heartbeats without a change or an advancing test, until an edit
    interval: 1m
    input_series:
      - series: muse_run_state{session_id="looping", state="RUNNING"}
        values: 1x90
      - series: muse_run_start_timestamp_seconds{session_id="looping"}
        values: 0x90
      - series: muse_run_last_material_change_timestamp_seconds{session_id="looping"}
        values: _x80 4800x10
      - series: muse_run_heartbeat_state{session_id="looping", state="HEARTBEAT_OVERDUE"}
        values: 0x69 1x4 0x15
      - series: muse_run_state{session_id="editing", state="RUNNING"}
        values: 1x90
      - series: muse_run_start_timestamp_seconds{session_id="editing"}
        values: 0x90
      - series: muse_run_last_material_change_timestamp_seconds{session_id="editing"}
        values: 0+60x90
      - series: muse_run_state{session_id="testing", state="RUNNING"}
        values: 1x90
      - series: muse_run_start_timestamp_seconds{session_id="testing"}
        values: 0x90
      - series: muse_run_last_test_advance_timestamp_seconds{session_id="testing"}
        values: 0+60x90
      - series: muse_run_state{session_id="counting", state="RUNNING"}
        values: 1x90
      - series: muse_run_start_timestamp_seconds{session_id="counting"}
        values: 0x90
      - series: muse_run_tests{session_id="counting", result="passed"}
        values: 0+1x90
      - series: muse_run_state{session_id="had-waited", state="RUNNING"}
        values: 0x54 1x35
      - series: muse_run_start_timestamp_seconds{session_id="had-waited"}
        values: 0x90
      - series: muse_run_state{session_id="quiet", state="RUNNING"}
        values: 1x68 0x21
      - series: muse_run_start_timestamp_seconds{session_id="quiet"}
        values: 0x90
      - series: muse_run_heartbeat_state{session_id="quiet", state="HEARTBEAT_OVERDUE"}
        values: 0x58 1x9 0x21
    alert_rule_test:
      - {eval_time: 60m, alertname: MuseRunNoMaterialChange, exp_alerts: []}
      - {eval_time: 81m, alertname: MuseRunNoMaterialChange, exp_alerts: []}
    promql_expr_test:
      - eval_time: 62m
        expr: count by (session_id, severity) (ALERTS{alertname="MuseRunNoMaterialChange", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="looping", severity="warning"}'}
      - eval_time: 74m
        expr: count by (session_id, severity) (ALERTS{alertname="MuseRunNoMaterialChange", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="looping", severity="warning"}'}

  - name: an hour without a change is work for as long as the exporter says that it advances
    interval: 1m
    input_series:
      - series: muse_run_state{session_id="reading", state="RUNNING"}
        values: 1x90
      - series: muse_run_start_timestamp_seconds{session_id="reading"}
        values: 0x90
      - series: muse_run_last_advance_timestamp_seconds{session_id="reading"}
        values: 0+60x19 1200x70
    alert_rule_test:
      - {eval_time: 80m, alertname: MuseRunNoMaterialChange, exp_alerts: []}
    promql_expr_test:
      - eval_time: 82m
        expr: count by (session_id, severity) (ALERTS{alertname="MuseRunNoMaterialChange", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="reading", severity="warning"}'}

  - name: a stall is one alert, though its kind changes
    interval: 1m
    input_series:
      - series: muse_run_stalled{instance="a", session_id="looping", kind="repeating"}
        values: 0 1x29 0x20
      - series: muse_run_stalled{instance="a", session_id="looping", kind="circling"}
        values: 0x30 1x14 0x5
    alert_rule_test:
      - {eval_time: 0m, alertname: MuseRunStalled, exp_alerts: []}
      - {eval_time: 48m, alertname: MuseRunStalled, exp_alerts: []}
    promql_expr_test:
      - eval_time: 42m
        expr: count by (session_id, severity) (count_over_time(ALERTS{alertname="MuseRunStalled"}[30m]))
        exp_samples:
          - {value: 1, labels: '{session_id="looping", severity="warning"}'}
