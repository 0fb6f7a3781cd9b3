# Alerts for the scrape job `muse-exporter`. They need Prometheus 2.42 or later. See docs/alerts.md.
#
# A series that vanishes resolves its alert, so a dead exporter would announce that all is well. Hence the ending that
# the run alerts share:
#   unless muse:exporter:unheard   nothing new is raised while the exporter is down or stuck
#   or muse:alert:held             what was firing stays firing, with the same labels, until it is heard again
#
# It is one group because each rule reads what those above it recorded. A scrape can land between two rules, and remote
# write can deliver half of one. So `keep_firing_for` bridges a gap, and acknowledgements are read directly.
groups:
  - name: muse-exporter
    rules:
      # When each target was last listed. Under agent mode a host that is away has no `up` at all, so it is remembered.
      - record: muse:exporter:listed_timestamp_seconds
        expr: |
          timestamp(up{job="muse-exporter"})
          or on (job, instance) muse:exporter:listed_timestamp_seconds > time() - 7 * 86400

      - record: muse:exporter:scraped_timestamp_seconds
        expr: |
          timestamp(up{job="muse-exporter"}) and up == 1
          or on (job, instance)
          muse:exporter:scraped_timestamp_seconds and on (job, instance) muse:exporter:listed_timestamp_seconds

      - record: muse:exporter:stuck
        expr: muse_exporter_last_pass_age_seconds > 60

      - record: muse:exporter:unheard
        expr: |
          muse:exporter:listed_timestamp_seconds{ephemeral!="true"}
          unless on (job, instance) (up{job="muse-exporter"} == 1 unless on (job, instance) muse:exporter:stuck)

      - record: muse:run:open
        expr: |
          group by (job, instance, session_id) (
            muse_run_heartbeat_state == 1 or muse_run_state{state=~"RUNNING|STALE_UNKNOWN"} == 1
          )
          unless on (job, instance, session_id) muse_run_acknowledged == 1

      # The next three keep their last value while the exporter is away.
      - record: muse:exporter:work_open
        expr: |
          group by (job, instance) (muse:run:open or last_over_time(muse:run:open[15s]))
          or muse:exporter:work_open and on (job, instance) muse:exporter:unheard

      - record: muse:exporter:info
        expr: |
          muse_exporter_build_info
          or on (job, instance) muse:exporter:info and on (job, instance) muse:exporter:listed_timestamp_seconds

      - record: muse:run:info
        expr: |
          muse_run_info
          or on (job, instance, session_id) muse:run:info and on (job, instance, session_id) ALERTS

      - record: muse:alert:held
        expr: |
          max without (alertstate) (ALERTS{alertname=~"Muse.+", alertstate="firing"})
          and on (job, instance) muse:exporter:unheard

      # Runs

      - alert: MuseRunHeartbeatOverdue
        expr: |
          max without (state) (muse_run_heartbeat_state{state="HEARTBEAT_OVERDUE"} == 1)
          unless on (job, instance, session_id) muse_run_state{state="BLOCKED"} == 1
          unless on (job, instance, session_id) muse_run_acknowledged == 1
          unless on (job, instance) muse:exporter:unheard
          or on (job, instance, session_id) muse:alert:held{alertname="MuseRunHeartbeatOverdue"}
        keep_firing_for: 15s
        labels:
          severity: info
        annotations:
          summary: The heartbeat is overdue.
          advice: Nothing to do yet. A long command or model call is silent too.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseRunHeartbeatOverdue.md'
          # What every page about a run says. These facts change while an alert fires, so none of them is a label.
          <<: &run_page
            subject: |-
              {{- $run := printf "{instance=%q,session_id=%q}" $labels.instance $labels.session_id -}}
              {{- $name := $labels.session_id }}{{ $host := $labels.instance -}}
              {{- with query (print "muse:run:info" $run) -}}
                {{- $name = or (first . | label "session_name") $name }}{{ $host = or (first . | label "host") $host -}}
              {{- end -}}
              {{ $name }} on {{ $host }}
            description: |-
              {{- $run := printf "{instance=%q,session_id=%q}" $labels.instance $labels.session_id -}}
              {{- $exporter := printf "{instance=%q}" $labels.instance -}}
              {{- with query (printf "muse:exporter:scraped_timestamp_seconds%s and on (instance) muse:exporter:unheard" $exporter) -}}
                {{- $run = printf "%s @ %.3f" $run (first . | value) -}}
              The exporter is not reporting. This is the last that was known.
              {{ end -}}
              {{- range query (printf "muse_run_blocker_info%s" $run) | sortByLabel "kind" -}}
              Waiting ({{ .Labels.kind }})
                {{- range query (printf "floor(time() - muse_run_blocked_since_timestamp_seconds%s) and on (kind) label_replace(vector(1), 'kind', %q, '', '')" $run .Labels.kind) }} for {{ humanizeDuration .Value | reReplaceAll "m .*" "m" }}{{ end }}
                {{- if not .Labels.about_to }}{{ with .Labels.summary }}: {{ . }}{{ end }}{{ end }}
              {{ with .Labels.about_to }}About to: {{ . }}
              {{ end }}{{ with .Labels.why }}Why: {{ . }}
              {{ end }}{{ with .Labels.considered }}Considered: {{ . }}
              {{ end }}{{ with .Labels.if_no }}If no: {{ . }}
              {{ end }}
              {{ end -}}
              {{- range query (printf "muse_run_info%s" $run) }}{{ with .Labels.repo }}Repo: {{ . }}
              {{ end }}{{ with .Labels.branch }}Branch: {{ . }}
              {{ end }}{{ end -}}
              {{- range query (printf "muse_run_progress_info%s" $run) }}{{ with .Labels.pr }}Pull request: {{ . }}
              {{ end }}{{ with .Labels.working_on }}Working on: {{ . }}
              {{ end }}{{ end -}}
              {{- range query (printf "muse_run_phase%s == 1" $run) }}Phase: {{ .Labels.phase }}
              {{ end -}}
              {{- range query (printf "sum(muse_run_tests%s)" $run) }}Tests: {{ printf "%.0f" .Value }}
                {{- range query (printf "muse_run_tests_planned%s" $run) }} / {{ printf "%.0f" .Value }}{{ else }} done{{ end }}
                {{- range query (printf "muse_run_tests%s > 0" $run) }}{{ if eq .Labels.result "failed" }}, {{ printf "%.0f" .Value }} not passing{{ end }}{{ end }}
              {{ end -}}
              {{- range query (printf "floor(clamp_min(time() - muse_run_last_heartbeat_timestamp_seconds%s, 0) or muse_run_heartbeat_age_seconds%s)" $run $run) -}}
              Last heartbeat: {{ humanizeDuration .Value | reReplaceAll "m .*" "m" }} ago
              {{ end -}}
              Last material change: {{ range query (printf "floor(clamp_min(time() - muse_run_last_material_change_timestamp_seconds%s, 0))" $run) }}{{ humanizeDuration .Value | reReplaceAll "m .*" "m" }} ago{{ else }}none seen{{ end }}
              Process: {{ range query (printf "muse_run_process_alive%s" $run) }}{{ if .Value }}alive{{ else }}gone{{ end }}{{ else }}cannot be seen{{ end }}
              {{ range query (printf "floor(time() - muse_run_command_start_timestamp_seconds%s)" $run) -}}
              Command open for: {{ humanizeDuration .Value | reReplaceAll "m .*" "m" }}
              {{ end -}}
              {{- range query (printf "muse_run_unconfirmed_effects%s > 0" $run) -}}
              Unconfirmed outside effects: {{ printf "%.0f" .Value }}
              {{ end -}}
              Lane: {{ $labels.lane }}
              Session: {{ $labels.session_id }}
            session_url: |-
              {{- $base := print "http://" $labels.instance -}}
              {{- range query (printf "muse:exporter:info{instance=%q,external_url!=''}" $labels.instance) }}{{ $base = .Labels.external_url }}{{ end -}}
              {{ $base }}/sessions/{{ urlquery $labels.session_id | reReplaceAll "[+]" "%20" }}
            dashboard_url: |-
              {{ or $externalLabels.muse_grafana_url "http://localhost:3000" }}/d/muse-run?var-session={{ urlquery $labels.session_id }}
            trace_url: |-
              {{- $grafana := or $externalLabels.muse_grafana_url "http://localhost:3000" -}}
              {{- $panel := print $grafana "/d/muse-run?viewPanel=100&var-session=" (urlquery $labels.session_id) "&var-trace={trace_id}" -}}
              {{- with query (printf "muse:run:info{instance=%q,session_id=%q,trace_id!=''}" $labels.instance $labels.session_id) -}}
              {{ or $externalLabels.muse_trace_url $panel | reReplaceAll "[{]trace_id[}]" (first . | label "trace_id") }}
              {{- end -}}

      - alert: MuseRunStaleUnknown
        expr: |
          muse_run_state{state="STALE_UNKNOWN"} == 1
          unless on (job, instance, session_id) muse_run_acknowledged == 1
          unless on (job, instance) muse:exporter:unheard
          or on (job, instance, session_id) muse:alert:held{alertname="MuseRunStaleUnknown", severity="warning"}
        for: 1m
        keep_firing_for: 15s
        labels:
          severity: warning
          state: STALE_UNKNOWN
        annotations: &stale_page
          <<: *run_page
          summary: The state is unknown (STALE_UNKNOWN). Do not restart it before checking.
          advice: >-
            It may still be working, or may have acted already. Check its progress record, CI, branch and pull request,
            then run `muse-exporter recover` with the session's id on its host.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseRunStaleUnknown.md'

      # Critical too, unless something explains the silence: a live command within its deadline, or a later commit.
      - alert: MuseRunStaleUnknown
        expr: |
          muse_run_state{state="STALE_UNKNOWN"} == 1
          unless on (job, instance, session_id) (
            time() - muse_run_command_start_timestamp_seconds
              < on (job, instance, lane) group_left ()
                max by (job, instance, lane) (muse_lane_threshold_seconds{threshold="command_deadline"})
            and muse_run_process_alive == 1
          )
          unless on (job, instance, session_id)
            muse_run_last_commit_timestamp_seconds > muse_run_last_heartbeat_timestamp_seconds
          unless on (job, instance, session_id) muse_run_acknowledged == 1
          unless on (job, instance) muse:exporter:unheard
          or on (job, instance, session_id) muse:alert:held{alertname="MuseRunStaleUnknown", severity="critical"}
        for: 1m
        keep_firing_for: 15s
        labels:
          severity: critical
          state: STALE_UNKNOWN
        annotations: *stale_page

      - alert: MuseRunBlocked
        expr: |
          group without (kind, state) (muse_run_blockers > 0 or muse_run_state{state="BLOCKED"} == 1)
          unless on (job, instance, session_id) muse_run_acknowledged == 1
          unless on (job, instance) muse:exporter:unheard
          or on (job, instance, session_id) muse:alert:held{alertname="MuseRunBlocked"}
        for: 1m
        keep_firing_for: 15s
        labels:
          severity: warning
        annotations:
          <<: *run_page
          summary: It is waiting for a person.
          advice: Answer in the session's terminal. A headless run cannot be answered; the runbook says what to do.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseRunBlocked.md'

      - alert: MuseRunBlockedOverdue
        expr: |
          time() - min without (kind) (muse_run_blocked_since_timestamp_seconds)
            > on (job, instance, lane) group_left ()
              max by (job, instance, lane) (muse_lane_threshold_seconds{threshold="approval_deadline"})
          unless on (job, instance, session_id) muse_run_acknowledged == 1
          unless on (job, instance) muse:exporter:unheard
          or on (job, instance, session_id) muse:alert:held{alertname="MuseRunBlockedOverdue"}
        keep_firing_for: 15s
        labels:
          severity: critical
        annotations:
          <<: *run_page
          summary: It is still waiting for a person, past the lane's deadline.
          advice: Either reviewer can answer, in the session's terminal. No answer is not a yes; it will wait for ever.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseRunBlockedOverdue.md'

      - alert: MuseRunFailed
        expr: |
          muse_run_state{state="FAILED"} == 1
          unless on (job, instance, session_id) muse_run_acknowledged == 1
          unless on (job, instance) muse:exporter:unheard
          or on (job, instance, session_id) muse:alert:held{alertname="MuseRunFailed"}
        keep_firing_for: 15s
        labels:
          severity: critical
        annotations:
          <<: *run_page
          summary: The run failed. Its tools may already have acted.
          advice: >-
            Sending the prompt again may push, send or migrate twice. First run `muse-exporter recover` with the
            session's id on its host.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseRunFailed.md'

      - alert: MuseRunInterrupted
        expr: |
          muse_run_state{state="INTERRUPTED"} == 1
          unless on (job, instance, session_id) muse_run_acknowledged == 1
          unless on (job, instance) muse:exporter:unheard
          or on (job, instance, session_id) muse:alert:held{alertname="MuseRunInterrupted"}
        keep_firing_for: 15s
        labels:
          severity: warning
        annotations:
          <<: *run_page
          summary: It was interrupted with work open.
          advice: >-
            A command may have been cut off, or may still be running. Before you resume, run `muse-exporter recover`
            with the session's id on its host.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseRunInterrupted.md'

      - alert: MuseRunPastDeadline
        expr: |
          time() - muse_run_start_timestamp_seconds
            > on (job, instance, lane) group_left ()
              max by (job, instance, lane) (muse_lane_threshold_seconds{threshold="run_deadline"})
          and on (job, instance, session_id) muse:run:open
          unless on (job, instance, session_id) muse_run_acknowledged == 1
          unless on (job, instance) muse:exporter:unheard
          or on (job, instance, session_id) muse:alert:held{alertname="MuseRunPastDeadline"}
        keep_firing_for: 15s
        labels:
          severity: warning
        annotations:
          <<: *run_page
          summary: It has run past the lane's deadline.
          advice: Nothing has stopped it. See whether tests and milestones still advance, then let it go on or cancel it.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseRunPastDeadline.md'

      # One back-off lasts up to a minute, and is routine.
      - alert: MuseRunProviderThrottled
        expr: |
          max without (error_kind) (muse_run_model_retry_attempt{error_kind="rate_limited"} > 0)
          unless on (job, instance, session_id) muse_run_acknowledged == 1
          unless on (job, instance) muse:exporter:unheard
          or on (job, instance, session_id) muse:alert:held{alertname="MuseRunProviderThrottled"}
        for: 2m
        keep_firing_for: 15s
        labels:
          severity: warning
        annotations:
          <<: *run_page
          summary: The model's provider is throttling it.
          advice: Muse retries by itself, but not for ever. Check the quota, and start no more sessions on this key.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseRunProviderThrottled.md'

      # An hour spent waiting or silent was not an hour of work. Once raised, a quiet spell does not clear it.
      - alert: MuseRunNoMaterialChange
        expr: |
          max without (state) (muse_run_state{state="RUNNING"} == 1)
          and on (job, instance, session_id) time() - max by (job, instance, session_id) (
            {__name__=~"muse_run_(start|last_material_change|last_test_advance)_timestamp_seconds"}
          ) > 3600
          unless on (job, instance, session_id) changes(muse_run_tests[1h]) > 0
          unless on (job, instance, session_id) (
            (avg_over_time(muse_run_state{state="RUNNING"}[1h]) < 0.9 or muse_run_heartbeat_state{state!="CURRENT"} == 1)
            unless on (job, instance, session_id) ALERTS{alertname="MuseRunNoMaterialChange", alertstate="firing"}
          )
          unless on (job, instance, session_id) muse_run_acknowledged == 1
          unless on (job, instance) muse:exporter:unheard
          or on (job, instance, session_id) muse:alert:held{alertname="MuseRunNoMaterialChange"}
        for: 1m
        keep_firing_for: 15s
        labels:
          severity: warning
        annotations:
          <<: *run_page
          summary: It is busy, but has changed nothing for an hour.
          advice: No edit, no commit and no test advanced. Look at its latest calls for a loop.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseRunNoMaterialChange.md'

      # A run of half an hour or more, for the quarter of an hour after its end.
      - alert: MuseRunFinished
        expr: |
          (muse_run_end_timestamp_seconds or muse_run_last_heartbeat_timestamp_seconds) > time() - 900
            >= muse_run_start_timestamp_seconds + 1800
          and on (job, instance, session_id) muse_run_state{state="COMPLETED"} == 1
          unless on (job, instance, session_id) muse_run_acknowledged == 1
          unless on (job, instance) muse:exporter:unheard
          or on (job, instance, session_id) muse:alert:held{alertname="MuseRunFinished"}
        keep_firing_for: 15s
        labels:
          severity: info
        annotations:
          <<: *run_page
          summary: A long run has completed.
          advice: That is the agent's own word. Review the change and its tests.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseRunFinished.md'

      # It follows the stale alert rather than the state, so that the two arrive as one page.
      - alert: MuseRunUnconfirmedEffect
        expr: |
          muse_run_unconfirmed_effects > 0
          and on (job, instance, session_id) (
            muse_run_state{state=~"FAILED|INTERRUPTED"} == 1
            or ALERTS{alertname="MuseRunStaleUnknown", alertstate="firing"}
          )
          unless on (job, instance, session_id) muse_run_acknowledged == 1
          unless on (job, instance) muse:exporter:unheard
          or on (job, instance, session_id) muse:alert:held{alertname="MuseRunUnconfirmedEffect"}
        keep_firing_for: 15s
        labels:
          severity: warning
        annotations:
          <<: *run_page
          summary: A push, deployment or other outside effect began and was not confirmed.
          advice: It may have happened. `muse-exporter recover` names it and says how to check; do not repeat it until then.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseRunUnconfirmedEffect.md'

      - alert: MuseRunRepeatedEffect
        expr: |
          muse_run_repeated_effects > 0
          unless on (job, instance, session_id) muse_run_acknowledged == 1
          unless on (job, instance) muse:exporter:unheard
          or on (job, instance, session_id) muse:alert:held{alertname="MuseRunRepeatedEffect"}
        keep_firing_for: 15s
        labels:
          severity: critical
        annotations:
          <<: *run_page
          summary: An outside effect was run again after an attempt that was cut off.
          advice: It may have happened twice. `muse-exporter recover` names it; look for the duplicate where it was sent.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseRunRepeatedEffect.md'

      - alert: MuseWorkspaceShared
        expr: |
          muse_run_workspace_shared > 0
          unless on (job, instance, session_id) muse_run_acknowledged == 1
          unless on (job, instance) muse:exporter:unheard
          or on (job, instance, session_id) muse:alert:held{alertname="MuseWorkspaceShared"}
        for: 1m
        keep_firing_for: 15s
        labels:
          severity: warning
        annotations:
          <<: *run_page
          summary: Another session is writing in the same working tree.
          advice: They can overwrite and commit each other's edits. Stop one, and give it a git worktree of its own.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseWorkspaceShared.md'

      # The monitoring itself

      - alert: MuseExporterDown
        expr: |
          muse:exporter:unheard{intermittent!="true"}
          unless on (job, instance) up == 1
        for: 90s
        labels:
          severity: critical
        annotations:
          summary: The exporter is down. Its runs are unwatched, not stopped.
          advice: Alerts that were firing stay firing, and no new one can be raised. Start the exporter; leave the runs alone.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseExporterDown.md'
          description: &last_scrape |-
            {{- $exporter := printf "{instance=%q}" $labels.instance -}}
            Last scraped: {{ range query (printf "floor(time() - muse:exporter:scraped_timestamp_seconds%s)" $exporter) }}{{ humanizeDuration .Value | reReplaceAll "m .*" "m" }} ago{{ else }}never{{ end }}
            Work was open: {{ if query (print "muse:exporter:work_open" $exporter) }}yes{{ else }}none seen{{ end }}
          <<: &exporter_page
            subject: |-
              {{- $host := $labels.instance -}}
              {{- range query (printf "muse:exporter:info{instance=%q,host!=''}" $labels.instance) }}{{ $host = .Labels.host }}{{ end -}}
              muse-exporter on {{ $host }}
            dashboard_url: '{{ or $externalLabels.muse_grafana_url "http://localhost:3000" }}/d/muse-exporter-health'

      - alert: MuseExporterDown
        expr: |
          muse:exporter:unheard{intermittent="true"}
          and on (job, instance) muse:exporter:work_open
          unless on (job, instance) up == 1
        for: 90s
        labels:
          severity: warning
        annotations:
          <<: *exporter_page
          summary: It went to sleep or offline while work was open.
          description: *last_scrape
          advice: The runs are paused or unwatched until it is back. Do not start the same work elsewhere before checking.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseExporterDown.md'

      # An exporter in a crash loop is never down for long enough, and restarts the wait of every pending alert.
      - alert: MuseExporterFlapping
        expr: resets(up{job="muse-exporter", intermittent!="true", ephemeral!="true"}[15m]) >= 5
        labels:
          severity: warning
        annotations:
          <<: *exporter_page
          summary: The exporter keeps going away.
          description: It stopped answering {{ $value }} times in 15 minutes.
          advice: Pages may be late or missing. Read its log, and check its memory limit and the network.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseExporterFlapping.md'

      - alert: MuseExporterStuck
        expr: |
          muse:exporter:stuck
          or on (job, instance) muse:alert:held{alertname="MuseExporterStuck"}
        for: 1m
        keep_firing_for: 15s
        labels:
          severity: critical
        annotations:
          <<: *exporter_page
          summary: The exporter answers, but has stopped reading the logs.
          description: Its runs look silent whatever they do, so no new alert is raised for them.
          advice: Look for a hung disk or mount, then restart the exporter. Leave the runs alone.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseExporterStuck.md'

      - alert: MuseExporterMissing
        expr: absent(muse:exporter:listed_timestamp_seconds) unless on () muse_run_state
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: Prometheus knows of no exporter, so nothing is watched.
          advice: Add a target to the scrape job `muse-exporter`.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseExporterMissing.md'

      - alert: MuseStoreUnreadable
        expr: |
          max without (kind) (muse_exporter_evidence_visible{kind="store"} == 0)
          or on (job, instance) muse:alert:held{alertname="MuseStoreUnreadable"}
        for: 5m
        keep_firing_for: 15s
        labels:
          severity: warning
        annotations:
          <<: *exporter_page
          summary: The exporter cannot read Muse's store, so nothing is watched.
          advice: Run `muse-exporter doctor` there. In a container, check the mount and the user id.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseStoreUnreadable.md'

      - alert: MuseExporterErrors
        expr: |
          sum without (stage) (increase(muse_exporter_errors_total{stage!="state"}[15m])) > 0
          or on (job, instance) muse:alert:held{alertname="MuseExporterErrors"}
        for: 5m
        labels:
          severity: warning
        annotations:
          <<: *exporter_page
          summary: The exporter could not read or follow a session, whose state may be wrong.
          advice: Its log and `muse-exporter status` name the file.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseExporterErrors.md'

      - alert: MuseStateUnwritable
        expr: |
          muse_exporter_state_writable == 0
          or on (job, instance) muse:alert:held{alertname="MuseStateUnwritable"}
        for: 2m
        keep_firing_for: 15s
        labels:
          severity: warning
        annotations:
          <<: *exporter_page
          summary: The exporter cannot write its state file.
          advice: States and alerts still work; spans, totals and acknowledgements are not saved. Check the disk.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseStateUnwritable.md'

      - alert: MuseSessionsOmitted
        expr: |
          max without (status) (muse_exporter_sessions{status="omitted"} > 0)
          or on (job, instance) muse:alert:held{alertname="MuseSessionsOmitted"}
        for: 5m
        keep_firing_for: 15s
        labels:
          severity: warning
        annotations:
          <<: *exporter_page
          summary: Some sessions are left out of the metrics, and can raise no alert.
          advice: Raise `max_sessions`, or shorten `retain`.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseSessionsOmitted.md'

      - alert: MuseSpansBacklog
        expr: |
          muse_exporter_oldest_pending_span_age_seconds > 600
          or on (job, instance) muse:alert:held{alertname="MuseSpansBacklog"}
        for: 5m
        keep_firing_for: 15s
        labels:
          severity: warning
        annotations:
          <<: *exporter_page
          summary: Spans are not reaching the trace backend.
          description: |-
            {{- range query (printf "muse_exporter_spans_pending{instance=%q}" $labels.instance) }}Waiting: {{ printf "%.0f" .Value }} spans{{ end -}}
          advice: They are kept until the outbox is full, and alerts are not affected. Check the backend and its key.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseSpansBacklog.md'

      - alert: MuseSpansDropped
        expr: |
          sum without (reason) (increase(muse_exporter_spans_dropped_total[1h])) > 0
          or muse_exporter_spans_set_aside > min_over_time(muse_exporter_spans_set_aside[1h])
          or on (job, instance) muse:alert:held{alertname="MuseSpansDropped"}
        keep_firing_for: 15s
        labels:
          severity: warning
        annotations:
          <<: *exporter_page
          summary: Spans were dropped or set aside in the last hour, so traces have gaps.
          advice: The exporter's log gives the reason. Once it is fixed, `muse-exporter backfill` sends them again.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseSpansDropped.md'

      # Muse has many bookkeeping records that mean nothing here, and a crash can tear a line, so only shares count.
      - alert: MuseLogFormatDrift
        expr: |
          sum without (type) (increase(muse_exporter_unknown_records_total[1h])) > 50
            > 0.25 * increase(muse_exporter_records_total[1h])
          or sum without (cause) (increase(muse_exporter_bad_lines_total[1h])) > 10
            > 0.05 * increase(muse_exporter_records_total[1h])
          or on (job, instance) muse:alert:held{alertname="MuseLogFormatDrift"}
        for: 10m
        labels:
          severity: warning
        annotations:
          <<: *exporter_page
          summary: Much of what Muse writes is not understood, so states may be wrong.
          description: |-
            {{- $types := printf "sort_desc(topk(3, increase(muse_exporter_unknown_records_total{instance=%q}[1h]) > 0))" $labels.instance -}}
            {{- range $rank, $type := query $types }}{{ if $rank }}, {{ else }}Most common unknown records: {{ end }}{{ $type.Labels.type }}{{ end -}}
          advice: Muse has probably changed its format. Run `muse-exporter doctor`, and upgrade the exporter.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseLogFormatDrift.md'

      # Needs Prometheus to scrape itself and Alertmanager. One failure leaves the window before `for` has passed.
      - alert: MuseNotificationsFailing
        expr: |
          sum by (integration) (increase(alertmanager_notifications_failed_total[5m])) > 0
          or sum(increase(prometheus_notifications_errors_total[5m])) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Notifications are not being delivered.
          description: |-
            {{ with $labels.integration }}Alertmanager cannot deliver by {{ . }}.{{ else }}Prometheus cannot reach Alertmanager.{{ end }}
          advice: Alertmanager's log gives the reason. Until it is fixed, watch the Fleet board.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/MuseNotificationsFailing.md'

      - alert: Watchdog
        expr: vector(1)
        labels:
          severity: none
        annotations:
          summary: Alerting works. This alert always fires.
          advice: Send it to a dead man's switch, which pages you when it stops.
          runbook_url: '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}/Watchdog.md'
