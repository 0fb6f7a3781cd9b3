# To get notifications, uncomment one block under the receiver `default`, below. See docs/alerts.md for the rest.
# For an Alertmanager that also serves others, use what `muse-exporter routes` makes of this file instead.
templates:
  - templates/*.tmpl

receivers:
  - &default
    name: default

    # slack_configs:
    #   - api_url_file: /run/secrets/slack_url
    #     send_resolved: true

    # pagerduty_configs:
    #   - routing_key_file: /run/secrets/pagerduty_key
    #     severity: '{{ template "muse.severity" . }}'
    #     details: {firing: '{{ template "muse.text" . }}', resolved: ''}
    #     links: [{href: '{{ template "muse.link" . }}', text: Open}]

    # email_configs:
    #   - to: you@example.com
    #     from: alerts@example.com
    #     smarthost: smtp.example.com:587
    #     auth_username: alerts@example.com
    #     auth_password_file: /run/secrets/smtp_password
    #     text: '{{ template "muse.text" . }}'
    #     send_resolved: true

    # webhook_configs:
    #   - url: https://hooks.example.com/muse
    #     http_config: {authorization: {credentials_file: /run/secrets/webhook_token}}

  # These go where `default` goes, until you replace the `<<` line by a block of their own.
  - <<: *default
    name: on-call
  - &reviewer
    <<: *default
    name: reviewer
  - <<: *reviewer
    name: release-reviewer

  # These go nowhere until you give them a block.
  - &second-reviewer
    name: second-reviewer
  - <<: *second-reviewer
    name: release-second-reviewer
  - name: notices
  - name: finished
  - name: dead-mans-switch

    # webhook_configs:
    #   - url: https://switch.example.com/ping
    #     send_resolved: false

route:
  receiver: default
  group_by: [instance, session_id]
  group_wait: 15s
  group_interval: 1m
  repeat_interval: 4h
  routes:
    - matchers: [alertname="Watchdog"]
      receiver: dead-mans-switch
      group_by: [alertname]
      repeat_interval: 1m

    - matchers: ['alertname=~"Muse[A-Z].+"']
      receiver: default
      group_by: [instance, session_id]
      routes:
        - matchers: [alertname="MuseRunFinished"]
          receiver: finished
          repeat_interval: 4d

        - matchers: [severity="info"]
          receiver: notices

        # The demo's made-up incidents never reach the pager or a reviewer.
        - matchers: [demo="true"]
          receiver: default

        # The lane `release` is an example: a lane gets its own people by a child of each reviewer's route.
        - matchers: [alertname="MuseRunBlockedOverdue"]
          receiver: second-reviewer
          continue: true
          routes:
            - matchers: [lane="release"]
              receiver: release-second-reviewer

        # The test notification is critical, unless `doctor --lane` meant it for a reviewer.
        - matchers: [alertname="MuseTestPage", severity="critical"]
          receiver: on-call

        - matchers: [alertname=~"MuseRunBlocked|MuseRunBlockedOverdue|MuseTestPage"]
          receiver: reviewer
          routes:
            - matchers: [lane="release"]
              receiver: release-reviewer

        # One cause that shows in many sessions or on many hosts is one notification.
        - matchers: [alertname="MuseWorkspaceShared"]
          receiver: default
          group_by: [alertname, instance]

        - matchers: [alertname=~"MuseRunProviderThrottled|MuseExporterDown|MuseSpansBacklog|MuseLogFormatDrift"]
          receiver: default
          group_by: [alertname]
          routes:
            - matchers: [severity="critical"]
              receiver: on-call

        - matchers: [severity="critical"]
          receiver: on-call

inhibit_rules:
  - source_matchers: [alertname="MuseRunStaleUnknown", severity="critical"]
    target_matchers: [alertname="MuseRunStaleUnknown", severity="warning"]
    equal: [instance, session_id]

  - source_matchers: [alertname="MuseRunBlockedOverdue"]
    target_matchers: [alertname="MuseRunBlocked"]
    equal: [instance, session_id]

  - source_matchers: [alertname=~"MuseRun(StaleUnknown|Blocked|BlockedOverdue|Failed|Interrupted)"]
    target_matchers: [alertname=~"MuseRun(HeartbeatOverdue|NoMaterialChange|PastDeadline|ProviderThrottled)"]
    equal: [instance, session_id]

  - source_matchers: [alertname="MuseRunStalled"]
    target_matchers: [alertname=~"MuseRun(HeartbeatOverdue|NoMaterialChange)"]
    equal: [instance, session_id]

  # A run is stale with a blocker open only if its process is gone, and then no reviewer can answer.
  - source_matchers: [alertname="MuseRunStaleUnknown", severity="critical"]
    target_matchers: [alertname=~"MuseRunBlocked|MuseRunBlockedOverdue"]
    equal: [instance, session_id]

  # The critical alert counts the unconfirmed effects itself. Beside a warning, this alert joins its notification.
  - source_matchers: [alertname=~"MuseRunStaleUnknown|MuseRunFailed", severity="critical"]
    target_matchers: [alertname="MuseRunUnconfirmedEffect"]
    equal: [instance, session_id]

  - source_matchers: [alertname=~"MuseExporterDown|MuseExporterStuck"]
    target_matchers: ['alertname=~"Muse[A-Z].+"', alertname!="MuseExporterDown", session_id="", severity="warning"]
    equal: [instance]

  # A broken channel cannot report itself, so the dead man's switch is left to do it.
  - source_matchers: [alertname="MuseNotificationsFailing"]
    target_matchers: [alertname="Watchdog"]
