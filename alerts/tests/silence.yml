# Silence. A session's id says what is special about it; time starts at 0, and a sample is a minute.
rule_files: [../rules.yml]
evaluation_interval: 1m

tests:
  - name: an overdue heartbeat is a notice, unless the session waits for a person
    interval: 1m
    input_series:
      - series: muse_run_heartbeat_state{session_id="quiet", state="HEARTBEAT_OVERDUE"}
        values: 0x9 1x9 0x9
      - series: muse_run_heartbeat_state{session_id="waiting", state="HEARTBEAT_OVERDUE"}
        values: 0x9 1x9 0x9
      - series: muse_run_state{session_id="waiting", state="BLOCKED"}
        values: 1x29
    alert_rule_test:
      - {eval_time: 9m, alertname: MuseRunHeartbeatOverdue, exp_alerts: []}
      - {eval_time: 21m, alertname: MuseRunHeartbeatOverdue, exp_alerts: []}
    promql_expr_test:
      - eval_time: 10m
        expr: count by (session_id, severity) (ALERTS{alertname="MuseRunHeartbeatOverdue", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="quiet", severity="info"}'}

  - name: silence is unknown after a minute, never failed, and activity resolves it
    interval: 1m
    input_series:
      - series: muse_run_state{session_id="silent", state="STALE_UNKNOWN"}
        values: 0x4 1x9 0x9
      - series: muse_run_state{session_id="silent", state="FAILED"}
        values: 0x24
      - series: muse_run_state{session_id="blip", state="STALE_UNKNOWN"}
        values: 0x4 1 0x18
    alert_rule_test:
      - {eval_time: 5m, alertname: MuseRunStaleUnknown, exp_alerts: []}
      - {eval_time: 14m, alertname: MuseRunFailed, exp_alerts: []}
      - {eval_time: 16m, alertname: MuseRunStaleUnknown, exp_alerts: []}
    promql_expr_test:
      - eval_time: 6m
        expr: count by (session_id, severity, state) (ALERTS{alertname="MuseRunStaleUnknown", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="silent", severity="warning", state="STALE_UNKNOWN"}'}
          - {value: 1, labels: '{session_id="silent", severity="critical", state="STALE_UNKNOWN"}'}

  - name: a live command explains silence until its lane's deadline
    interval: 1m
    input_series:
      - series: muse_lane_threshold_seconds{lane="default", threshold="command_deadline"}
        values: 600x20
      - series: muse_lane_threshold_seconds{lane="slow", threshold="command_deadline"}
        values: 7200x20
      - series: muse_run_state{session_id="alive", state="STALE_UNKNOWN", lane="default"}
        values: 1x20
      - series: muse_run_process_alive{session_id="alive", lane="default"}
        values: 1x20
      - series: muse_run_command_start_timestamp_seconds{session_id="alive", lane="default"}
        values: 0x20
      - series: muse_run_state{session_id="slow-lane", state="STALE_UNKNOWN", lane="slow"}
        values: 1x20
      - series: muse_run_process_alive{session_id="slow-lane", lane="slow"}
        values: 1x20
      - series: muse_run_command_start_timestamp_seconds{session_id="slow-lane", lane="slow"}
        values: 0x20
      - series: muse_run_state{session_id="gone", state="STALE_UNKNOWN", lane="slow"}
        values: 1x20
      - series: muse_run_process_alive{session_id="gone", lane="slow"}
        values: 0x20
      - series: muse_run_command_start_timestamp_seconds{session_id="gone", lane="slow"}
        values: 0x20
      - series: muse_run_state{session_id="unseen", state="STALE_UNKNOWN", lane="slow"}
        values: 1x20
      - series: muse_run_command_start_timestamp_seconds{session_id="unseen", lane="slow"}
        values: 0x20
      - series: muse_run_state{session_id="no-command", state="STALE_UNKNOWN", lane="slow"}
        values: 1x20
      - series: muse_run_process_alive{session_id="no-command", lane="slow"}
        values: 1x20
    promql_expr_test:
      - eval_time: 9m
        expr: count by (session_id, severity) (ALERTS{alertname="MuseRunStaleUnknown", severity="warning", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="alive", severity="warning"}'}
          - {value: 1, labels: '{session_id="slow-lane", severity="warning"}'}
          - {value: 1, labels: '{session_id="gone", severity="warning"}'}
          - {value: 1, labels: '{session_id="unseen", severity="warning"}'}
          - {value: 1, labels: '{session_id="no-command", severity="warning"}'}
      - eval_time: 9m
        expr: count by (session_id, severity) (ALERTS{alertname="MuseRunStaleUnknown", severity="critical", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="gone", severity="critical"}'}
          - {value: 1, labels: '{session_id="unseen", severity="critical"}'}
          - {value: 1, labels: '{session_id="no-command", severity="critical"}'}
      - eval_time: 11m
        expr: count by (session_id, severity) (ALERTS{alertname="MuseRunStaleUnknown", severity="critical", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="alive", severity="critical"}'}
          - {value: 1, labels: '{session_id="gone", severity="critical"}'}
          - {value: 1, labels: '{session_id="unseen", severity="critical"}'}
          - {value: 1, labels: '{session_id="no-command", severity="critical"}'}

  - name: a commit after the last heartbeat explains silence, and one before it does not
    interval: 1m
    input_series:
      - series: muse_run_state{session_id="after", state="STALE_UNKNOWN"}
        values: 1x9
      - series: muse_run_last_heartbeat_timestamp_seconds{session_id="after"}
        values: 100x9
      - series: muse_run_last_commit_timestamp_seconds{session_id="after"}
        values: 200x9
      - series: muse_run_state{session_id="before", state="STALE_UNKNOWN"}
        values: 1x9
      - series: muse_run_last_heartbeat_timestamp_seconds{session_id="before"}
        values: 100x9
      - series: muse_run_last_commit_timestamp_seconds{session_id="before"}
        values: 50x9
    promql_expr_test:
      - eval_time: 9m
        expr: count by (session_id, severity, state) (ALERTS{alertname="MuseRunStaleUnknown", alertstate="firing"})
        exp_samples:
          - {value: 1, labels: '{session_id="after", severity="warning", state="STALE_UNKNOWN"}'}
          - {value: 1, labels: '{session_id="before", severity="warning", state="STALE_UNKNOWN"}'}
          - {value: 1, labels: '{session_id="before", severity="critical", state="STALE_UNKNOWN"}'}
