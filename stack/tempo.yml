stream_over_http_enabled: true

server:
  http_listen_port: 3200
  log_level: warn

distributor:
  receivers:
    otlp:
      protocols:
        http:
          endpoint: 0.0.0.0:4318

# A span is sent when it ends, perhaps hours after it began. With the default slack of 2m, search would not find it.
live_store:
  wal:
    ingestion_time_range_slack: 168h

storage:
  trace:
    backend: local
    local:
      path: /var/tempo/blocks
    wal:
      path: /var/tempo/wal
      ingestion_time_range_slack: 168h

overrides:
  defaults:
    global:
      # A run is one trace, and past the default of 5 MB its spans are dropped without an error.
      max_bytes_per_trace: 100000000

usage_report:
  reporting_enabled: false
