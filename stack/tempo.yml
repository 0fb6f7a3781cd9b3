stream_over_http_enabled: true

server:
  http_listen_port: 3200
  log_level: warn
  # With the default of 16 MiB, a trace of over 19,000 calls is stored but cannot be read.
  grpc_server_max_recv_msg_size: 110000000
  grpc_server_max_send_msg_size: 110000000

querier:
  frontend_worker:
    grpc_client_config:
      max_send_msg_size: 110000000

query_frontend:
  search:
    # As long as spans are kept. A search over a longer range is refused.
    max_duration: 336h

distributor:
  receivers:
    otlp:
      protocols:
        http:
          endpoint: 0.0.0.0:4318

# A span is sent when it ends, perhaps hours after it began. With the default slack of 2m, search would not find it.
live_store:
  wal:
    ingestion_time_range_slack: 336h

storage:
  trace:
    backend: local
    # By default, spans over 15 minutes old take 5 minutes to be found.
    blocklist_poll: 30s
    local:
      path: /var/tempo/blocks
    wal:
      path: /var/tempo/wal
      ingestion_time_range_slack: 336h

overrides:
  defaults:
    global:
      # A run is one trace, and past the default of 5 MB its spans are dropped without an error.
      max_bytes_per_trace: 100000000

usage_report:
  reporting_enabled: false
