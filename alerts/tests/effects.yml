# Outside effects and shared working trees.
rule_files: [../rules.yml]
evaluation_interval: 1m

tests:
  - name: an unconfirmed effect counts once the run is stale, failed or interrupted, until someone has checked
    interval: 1m
    input_series:
      - series: muse_run_state{session_id="running", state="RUNNING"}
        values: 0x1 1x10
      - series: muse_run_unconfirmed_effects{session_id="running"}
        values: 1x7 0x4
      - series: muse_run_state{session_id="stale", state="STALE_UNKNOWN"}
        values: 0x1 1x10
      - series: muse_run_unconfirmed_effects{session_id="stale"}
        values: 1x7 0x4
      - series: muse_run_state{session_id="failed", state="FAILED"}
        values: 0x1 1x10
      - series: muse_run_unconfirmed_effects{session_id="failed"}
        values: 1x7 0x4
      - series: muse_run_state{session_id="interrupted", state="INTERRUPTED"}
        values: 0x1 1x10
      - series: muse_run_unconfirmed_effects{session_id="interrupted"}
        values: 1x7 0x4
      - series: muse_run_state{session_id="no-effect", state="FAILED"}
        values: 0x1 1x10
      - series: muse_run_unconfirmed_effects{session_id="no-effect"}
        values: 0x12
    alert_rule_test:
      - {eval_time: 1m, alertname: MuseRunUnconfirmedEffect, exp_alerts: []}
      - {eval_time: 9m, alertname: MuseRunUnconfirmedEffect, exp_alerts: []}
    promql_expr_test:
      - eval_time: 3m
        expr: count by (session_id, severity) (ALERTS{alertname="MuseRunUnconfirmedEffect", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="stale", severity="warning"}'}
          - {value: 1, labels: '{session_id="failed", severity="warning"}'}
          - {value: 1, labels: '{session_id="interrupted", severity="warning"}'}

  - name: a repeated effect pages at once
    interval: 1m
    input_series:
      - series: muse_run_repeated_effects{session_id="twice"}
        values: 0 1x3 0x3
      - series: muse_run_repeated_effects{session_id="once"}
        values: 0x8
    alert_rule_test:
      - {eval_time: 0m, alertname: MuseRunRepeatedEffect, exp_alerts: []}
      - {eval_time: 6m, alertname: MuseRunRepeatedEffect, exp_alerts: []}
    promql_expr_test:
      - eval_time: 1m
        expr: count by (session_id, severity) (ALERTS{alertname="MuseRunRepeatedEffect", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="twice", severity="critical"}'}

  - name: two sessions write in one working tree
    interval: 1m
    input_series:
      - series: muse_run_workspace_shared{session_id="first"}
        values: 1x4 0x4
      - series: muse_run_workspace_shared{session_id="second"}
        values: 1x4 0x4
      - series: muse_run_workspace_shared{session_id="alone"}
        values: 0x9
    alert_rule_test:
      - {eval_time: 0m, alertname: MuseWorkspaceShared, exp_alerts: []}
      - {eval_time: 6m, alertname: MuseWorkspaceShared, exp_alerts: []}
    promql_expr_test:
      - eval_time: 1m
        expr: count by (session_id, severity) (ALERTS{alertname="MuseWorkspaceShared", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="first", severity="warning"}'}
          - {value: 1, labels: '{session_id="second", severity="warning"}'}
