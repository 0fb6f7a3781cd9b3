# For a laptop that the hub cannot reach: Prometheus in agent mode scrapes the exporter and sends to the hub.
# Change the two marked lines, then: prometheus --agent --config.file=prometheus.yml --web.listen-address=127.0.0.1:19479
global:
  scrape_interval: 5s

scrape_configs:
  - job_name: muse-exporter
    static_configs:
      - targets: [127.0.0.1:19477]
        labels:
          instance: my-laptop  # change: a name that no other host has
          intermittent: "true"

remote_write:
  - url: http://hub.example.com:9090/api/v1/write  # change
    # One queue and no waiting, so that a scrape arrives in order and nearly at once.
    queue_config:
      max_shards: 1
      batch_send_deadline: 1s
