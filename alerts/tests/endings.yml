# How a run ends.
rule_files: [../rules.yml]
evaluation_interval: 1m

tests:
  - name: only a recorded failure is one, until the next run
    interval: 1m
    input_series:
      - series: muse_run_state{session_id="failed", state="FAILED"}
        values: 0x1 1x4 0x4
      - series: muse_run_state{session_id="cancelled", state="CANCELLED"}
        values: 1x11
      - series: muse_run_state{session_id="interrupted", state="INTERRUPTED"}
        values: 0x1 1x4 0x4
    alert_rule_test:
      - {eval_time: 8m, alertname: MuseRunFailed, exp_alerts: []}
      - {eval_time: 8m, alertname: MuseRunInterrupted, exp_alerts: []}
    promql_expr_test:
      - eval_time: 1m
        expr: count by (alertname) (ALERTS{alertname!="Watchdog", alertstate="firing"})
        exp_samples: []
      - eval_time: 2m
        expr: count by (session_id, severity) (ALERTS{alertname="MuseRunFailed", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="failed", severity="critical"}'}
      - eval_time: 2m
        expr: count by (session_id, severity) (ALERTS{alertname="MuseRunInterrupted", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="interrupted", severity="warning"}'}

  - name: a long run that completes is announced for a while
    interval: 1m
    input_series:
      - series: muse_run_state{session_id="long", state="COMPLETED"}
        values: 0x39 1x20
      - series: muse_run_start_timestamp_seconds{session_id="long"}
        values: 0x60
      - series: muse_run_end_timestamp_seconds{session_id="long"}
        values: _x40 2400x20
      - series: muse_run_state{session_id="short", state="COMPLETED"}
        values: 0x39 1x20
      - series: muse_run_start_timestamp_seconds{session_id="short"}
        values: 2100x60
      - series: muse_run_end_timestamp_seconds{session_id="short"}
        values: _x40 2400x20
      - series: muse_run_state{session_id="cancelled", state="CANCELLED"}
        values: 0x39 1x20
      - series: muse_run_start_timestamp_seconds{session_id="cancelled"}
        values: 0x60
      - series: muse_run_end_timestamp_seconds{session_id="cancelled"}
        values: _x40 2400x20
    alert_rule_test:
      - {eval_time: 39m, alertname: MuseRunFinished, exp_alerts: []}
      - {eval_time: 56m, alertname: MuseRunFinished, exp_alerts: []}
    promql_expr_test:
      - eval_time: 40m
        expr: count by (session_id, severity) (ALERTS{alertname="MuseRunFinished", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="long", severity="info"}'}
