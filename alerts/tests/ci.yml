# CI on the commit that a session pushed.
rule_files: [../rules.yml]
evaluation_interval: 1m

tests:
  - name: failing CI counts once no work is open, until it passes
    interval: 1m
    input_series:
      - series: muse_run_ci_state{session_id="s", state="failing"}
        values: 1x7 0x6
      - series: muse_run_ci_state{session_id="s", state="passing"}
        values: 0x7 1x6
      - series: muse_run_work_open{session_id="s"}
        values: 1x2 0x11
    alert_rule_test:
      - {eval_time: 2m, alertname: MuseRunCiFailed, exp_alerts: []}
      - {eval_time: 13m, alertname: MuseRunCiFailed, exp_alerts: []}
    promql_expr_test:
      - eval_time: 4m
        expr: count by (session_id, severity) (ALERTS{alertname="MuseRunCiFailed", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="s", severity="warning"}'}
