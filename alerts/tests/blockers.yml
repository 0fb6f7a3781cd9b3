# Waiting for a person.
rule_files: [../rules.yml]
evaluation_interval: 1m

tests:
  - name: a blocker is one alert after a minute, whatever its kind and the session's state
    interval: 1m
    input_series:
      - series: muse_run_blockers{session_id="two-kinds", kind="approval"}
        values: 1x4 0x14
      - series: muse_run_blockers{session_id="two-kinds", kind="question"}
        values: 0x2 1x6 0x9
      - series: muse_run_blockers{session_id="subagent", kind="approval"}
        values: 1x9 0x9
      - series: muse_run_state{session_id="subagent", state="RUNNING"}
        values: 1x19
      - series: muse_run_blockers{session_id="answered", kind="approval"}
        values: 1 0x18
    alert_rule_test:
      - {eval_time: 0m, alertname: MuseRunBlocked, exp_alerts: []}
      - {eval_time: 11m, alertname: MuseRunBlocked, exp_alerts: []}
    promql_expr_test:
      - eval_time: 1m
        expr: count by (session_id, severity) (ALERTS{alertname="MuseRunBlocked", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="two-kinds", severity="warning"}'}
          - {value: 1, labels: '{session_id="subagent", severity="warning"}'}
      - eval_time: 5m
        expr: count by (session_id, severity) (ALERTS{alertname="MuseRunBlocked", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="two-kinds", severity="warning"}'}
          - {value: 1, labels: '{session_id="subagent", severity="warning"}'}

  - name: the oldest blocker is measured against its own lane's deadline
    interval: 1m
    input_series:
      - series: muse_lane_threshold_seconds{lane="default", threshold="approval_deadline"}
        values: 1800x50
      - series: muse_lane_threshold_seconds{lane="release", threshold="approval_deadline"}
        values: 300x50
      - series: muse_run_blocked_since_timestamp_seconds{session_id="usual", kind="approval", lane="default"}
        values: 0x39 stale
      - series: muse_run_blocked_since_timestamp_seconds{session_id="urgent", kind="approval", lane="release"}
        values: 0x39 stale
      - series: muse_run_blocked_since_timestamp_seconds{session_id="urgent", kind="question", lane="release"}
        values: _x4 240x35 stale
    alert_rule_test:
      - {eval_time: 5m, alertname: MuseRunBlockedOverdue, exp_alerts: []}
      - {eval_time: 41m, alertname: MuseRunBlockedOverdue, exp_alerts: []}
    promql_expr_test:
      - eval_time: 6m
        expr: count by (session_id, severity) (ALERTS{alertname="MuseRunBlockedOverdue", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="urgent", severity="critical"}'}
      - eval_time: 31m
        expr: count by (session_id, severity) (ALERTS{alertname="MuseRunBlockedOverdue", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="urgent", severity="critical"}'}
          - {value: 1, labels: '{session_id="usual", severity="critical"}'}
