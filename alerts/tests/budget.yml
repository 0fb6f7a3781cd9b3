# A session's estimated cost against its lane's budget.
rule_files: [../rules.yml]
evaluation_interval: 1m

tests:
  - name: a cost past the budget counts until it is acknowledged, and a session with no budget never does
    interval: 1m
    input_series:
      - series: muse_run_cost_usd{session_id="s"}
        values: 0+1x10
      - series: muse_run_budget_usd{session_id="s"}
        values: 3x10
      - series: muse_run_acknowledged{session_id="s"}
        values: 0x6 1x3
      - series: muse_run_cost_usd{session_id="no-budget"}
        values: 500x10
    alert_rule_test:
      - {eval_time: 3m, alertname: MuseRunOverBudget, exp_alerts: []}
      - {eval_time: 10m, alertname: MuseRunOverBudget, exp_alerts: []}
    promql_expr_test:
      - eval_time: 4m
        expr: count by (session_id, severity) (ALERTS{alertname="MuseRunOverBudget", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="s", severity="warning"}'}
