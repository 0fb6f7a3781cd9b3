# Goes on top of docker-compose.yml: an always-on hub for many hosts. See docs/alerts.md.
#
# Prometheus and Tempo have no login, so MUSE_HUB_ADDRESS must be the hub's address on a private network or VPN.
services:
  exporter:
    profiles: [container]

  prometheus:
    command:
      - --config.file=/etc/muse/stack/hub/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.external-url=${MUSE_PROMETHEUS_URL:-http://${MUSE_HUB_ADDRESS:-127.0.0.1}:9090}
      - --web.route-prefix=/
      - --web.user-assets=/etc/muse/alerts/runbooks
      - --web.enable-remote-write-receiver
    environment:
      MUSE_GRAFANA_URL: &grafana ${MUSE_GRAFANA_URL:-http://${MUSE_HUB_ADDRESS:-127.0.0.1}:3000}
    ports: ["${MUSE_HUB_ADDRESS:-127.0.0.1}:9090:9090"]

  tempo:
    ports: ["${MUSE_HUB_ADDRESS:-127.0.0.1}:4318:4318"]

  grafana:
    environment:
      GF_SERVER_ROOT_URL: *grafana
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_ADMIN_PASSWORD:?a hub needs a password of its own; set it in .env}
      GF_AUTH_ANONYMOUS_ENABLED: "false"
    ports: ["${MUSE_HUB_ADDRESS:-127.0.0.1}:3000:3000"]
