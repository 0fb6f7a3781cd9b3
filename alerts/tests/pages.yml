# What pages say, word for word. The tests of Alertmanager's templates render these same alerts.
rule_files: [../rules.yml]
evaluation_interval: 1m

tests:
  - name: a stale page has the facts and the links, and keeps them through an outage
    interval: 1m
    external_url: http://localhost:9090
    input_series:
      - series: up{job="muse-exporter", instance="b:19477"}
        values: 1x50 0x9
      - series: muse_exporter_build_info{job="muse-exporter", instance="b:19477", host="build-2", external_url="https://build-2.example.com"}
        values: 1x50 stale
      - series: muse_lane_threshold_seconds{job="muse-exporter", instance="b:19477", lane="default", threshold="command_deadline"}
        values: 7200x50 stale
      - series: muse_run_state{job="muse-exporter", instance="b:19477", lane="default", session_id="0199a3f1", state="STALE_UNKNOWN"}
        values: 1x50 stale
      - series: muse_run_info{job="muse-exporter", instance="b:19477", lane="default", session_id="0199a3f1", session_name="clover-daphnis", host="build-2", repo="billing", branch="feat/upgrade", trace_id="4bf92f3577b34da6a3ce929d0e0e4736"}
        values: 1x50 stale
      - series: muse_run_progress_info{job="muse-exporter", instance="b:19477", lane="default", session_id="0199a3f1", pr="123"}
        values: 1x50 stale
      - series: muse_run_phase{job="muse-exporter", instance="b:19477", lane="default", session_id="0199a3f1", phase="TESTING"}
        values: 1x50 stale
      - series: muse_run_tests{job="muse-exporter", instance="b:19477", lane="default", session_id="0199a3f1", result="passed"}
        values: 74x50 stale
      - series: muse_run_tests{job="muse-exporter", instance="b:19477", lane="default", session_id="0199a3f1", result="failed"}
        values: 4x50 stale
      - series: muse_run_tests{job="muse-exporter", instance="b:19477", lane="default", session_id="0199a3f1", result="skipped"}
        values: 6x50 stale
      - series: muse_run_tests_planned{job="muse-exporter", instance="b:19477", lane="default", session_id="0199a3f1"}
        values: 127x50 stale
      - series: muse_run_last_heartbeat_timestamp_seconds{job="muse-exporter", instance="b:19477", lane="default", session_id="0199a3f1"}
        values: 1560x50 stale
      - series: muse_run_last_material_change_timestamp_seconds{job="muse-exporter", instance="b:19477", lane="default", session_id="0199a3f1"}
        values: 300x50 stale
      - series: muse_run_process_alive{job="muse-exporter", instance="b:19477", lane="default", session_id="0199a3f1"}
        values: 1x50 stale
      - series: muse_run_command_start_timestamp_seconds{job="muse-exporter", instance="b:19477", lane="default", session_id="0199a3f1"}
        values: 900x50 stale
      - series: muse_run_start_timestamp_seconds{job="muse-exporter", instance="b:19477", lane="default", session_id="0199a3f1"}
        values: 240x50 stale
    alert_rule_test:
      - eval_time: 50m
        alertname: MuseRunStaleUnknown
        exp_alerts:
          - exp_labels: &stale_labels
              {job: muse-exporter, instance: "b:19477", lane: default, session_id: 0199a3f1, state: STALE_UNKNOWN, severity: warning}
            exp_annotations:
              <<: &stale_page
                subject: clover-daphnis on build-2
                summary: The state is unknown (STALE_UNKNOWN). Do not restart it before checking.
                advice: >-
                  It may still be working, or may have acted already. Check its progress record, CI, branch and pull
                  request, then run `muse-exporter recover` with the session's id on its host.
                session_url: https://build-2.example.com/sessions/0199a3f1
                trace_url: http://localhost:3000/d/muse-run?viewPanel=100&var-session=0199a3f1&var-trace=4bf92f3577b34da6a3ce929d0e0e4736
                runbook_url: https://build-2.example.com/runbooks/MuseRunStaleUnknown.md
              dashboard_url: http://localhost:3000/d/muse-run?var-session=0199a3f1&from=180000&to=now
              description: |-
                Repo: billing
                Branch: feat/upgrade
                Pull request: 123
                Phase: TESTING
                Tests: 84 / 127, 4 not passing
                Last heartbeat: 24m ago
                Last material change: 45m ago
                Process: alive
                Command open for: 35m
                Lane: default
                Session: 0199a3f1
      - eval_time: 60m
        alertname: MuseRunStaleUnknown
        exp_alerts:
          - exp_labels: *stale_labels
            exp_annotations:
              <<: *stale_page
              dashboard_url: http://localhost:3000/d/muse-run?var-session=0199a3f1
              description: |-
                The exporter is not reporting. This is the last that was known.
                Repo: billing
                Branch: feat/upgrade
                Pull request: 123
                Phase: TESTING
                Tests: 84 / 127, 4 not passing
                Last heartbeat: 34m ago
                Last material change: 55m ago
                Process: alive
                Command open for: 45m
                Lane: default
                Session: 0199a3f1
      - eval_time: 60m
        alertname: MuseExporterDown
        exp_alerts:
          - exp_labels: {job: muse-exporter, instance: "b:19477", severity: critical}
            exp_annotations:
              subject: muse-exporter on build-2
              summary: The exporter is down. Its runs are unwatched, not stopped.
              advice: Alerts that were firing stay firing, and no new one can be raised. Start the exporter; leave the runs alone.
              description: |-
                Last scraped: 10m ago
                Work was open: yes
              dashboard_url: http://localhost:3000/d/muse-exporter-health
              runbook_url: http://localhost:9090/user/MuseExporterDown.md

  - name: a blocked page starts with what is asked, makes up no total, and links to the configured addresses
    interval: 1m
    external_labels:
      muse_grafana_url: https://grafana.example.com
      muse_runbooks_url: https://wiki.example.com/muse
      muse_trace_url: https://traces.example.com/{trace_id}
    input_series:
      - series: 'muse_run_blockers{instance="b:19477", lane="release", session_id="nightly #2", kind="question"}'
        values: 1x5
      - series: 'muse_run_blocker_info{instance="b:19477", lane="release", session_id="nightly #2", kind="question", summary="About to: drop", about_to="drop the table <legacy_invoices>", why="nothing reads it", considered="renaming it", if_no="I keep it & go on"}'
        values: 1x5
      - series: 'muse_run_blocker_info{instance="b:19477", lane="release", session_id="nightly #2", kind="approval", summary="git push"}'
        values: 1x5
      - series: 'muse_run_blocked_since_timestamp_seconds{instance="b:19477", lane="release", session_id="nightly #2", kind="question"}'
        values: 0x5
      - series: 'muse_run_blocked_since_timestamp_seconds{instance="b:19477", lane="release", session_id="nightly #2", kind="approval"}'
        values: 210x5
      - series: 'muse_run_tests{instance="b:19477", lane="release", session_id="nightly #2", result="passed"}'
        values: 84x5
      - series: 'muse_run_info{instance="b:19477", lane="release", session_id="nightly #2", host="build-2", trace_id="4bf9"}'
        values: 1x5
    alert_rule_test:
      - eval_time: 5m
        alertname: MuseRunBlocked
        exp_alerts:
          - exp_labels: {instance: "b:19477", lane: release, session_id: "nightly #2", severity: warning}
            exp_annotations:
              subject: "nightly #2 on build-2"
              summary: It is waiting for a person.
              advice: Answer in the session's terminal, or an `ask` on its page. For a headless run, see the runbook.
              description: |-
                Waiting (approval) for 1m: git push

                Waiting (question) for 5m
                About to: drop the table <legacy_invoices>
                Why: nothing reads it
                Considered: renaming it
                If no: I keep it & go on

                Tests: 84 done
                Last material change: none seen
                Process: cannot be seen
                Lane: release
                Session: nightly #2
              session_url: http://b:19477/sessions/nightly%20%232
              dashboard_url: https://grafana.example.com/d/muse-run?var-session=nightly+%232
              trace_url: https://traces.example.com/4bf9
              runbook_url: https://wiki.example.com/muse/MuseRunBlocked.md

  - name: a failed page warns that tools may have acted, and needs no other series
    interval: 1m
    input_series:
      - series: muse_run_state{instance="b:19477", lane="default", session_id="0199a3f2", state="FAILED"}
        values: 1
    alert_rule_test:
      - eval_time: 0m
        alertname: MuseRunFailed
        exp_alerts:
          - exp_labels: {instance: "b:19477", lane: default, session_id: 0199a3f2, state: FAILED, severity: critical}
            exp_annotations:
              subject: 0199a3f2 on b:19477
              summary: The run failed. Its tools may already have acted.
              advice: >-
                Sending the prompt again may push, send or migrate twice. First run `muse-exporter recover` with the
                session's id on its host.
              description: |-
                Last material change: none seen
                Process: cannot be seen
                Lane: default
                Session: 0199a3f2
              session_url: http://b:19477/sessions/0199a3f2
              dashboard_url: http://localhost:3000/d/muse-run?var-session=0199a3f2
              trace_url: ""
              runbook_url: http://b:19477/runbooks/MuseRunFailed.md

  - name: a run that failed on a spent quota says when the quota returns
    interval: 1m
    input_series:
      - series: muse_run_state{instance="b:19477", lane="default", session_id="0199a3f2", state="FAILED"}
        values: 1
      - series: muse_run_quota_reset_timestamp_seconds{instance="b:19477", lane="default", session_id="0199a3f2"}
        values: 1794787200
    alert_rule_test:
      - eval_time: 0m
        alertname: MuseRunFailed
        exp_alerts:
          - exp_labels: {instance: "b:19477", lane: default, session_id: 0199a3f2, state: FAILED, severity: critical}
            exp_annotations:
              subject: 0199a3f2 on b:19477
              summary: The run failed. Its tools may already have acted.
              advice: >-
                Sending the prompt again may push, send or migrate twice. First run `muse-exporter recover` with the
                session's id on its host.
              description: |-
                The quota is spent until 2026-11-16 00:00 UTC.
                Last material change: none seen
                Process: cannot be seen
                Lane: default
                Session: 0199a3f2
              session_url: http://b:19477/sessions/0199a3f2
              dashboard_url: http://localhost:3000/d/muse-run?var-session=0199a3f2
              trace_url: ""
              runbook_url: http://b:19477/runbooks/MuseRunFailed.md
