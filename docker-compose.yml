# The whole stack on one machine. Settings go in a file `.env` beside this one; docs/alerts.md lists them.
name: muse

x-service: &service
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-healthcheck: &healthcheck
  interval: 10s
  timeout: 5s
  retries: 3
  start_period: 1m

x-exporter: &exporter
  <<: *service
  build:
    context: .
    dockerfile: exporter/Dockerfile
  read_only: true
  tmpfs: [/tmp]
  healthcheck:
    <<: *healthcheck
    test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:19477/healthz"]

services:
  exporter:
    <<: *exporter
    # The store may be readable by its owner only.
    user: ${MUSE_UID:-1000}:${MUSE_GID:-1000}
    # On Linux these show it the host's name and whether Muse is alive. On Docker Desktop they are the VM's.
    pid: host
    uts: host
    environment:
      MUSE_EXPORTER_LOGS: &store /muse
      MUSE_EXPORTER_STATE_DIR: /var/lib/muse-exporter/state
      MUSE_EXPORTER_HOST:
      MUSE_EXPORTER_EXTERNAL_URL: ${MUSE_EXPORTER_EXTERNAL_URL:-http://localhost:19477}
      MUSE_EXPORTER_OTLP_ENDPOINT: http://tempo:4318
      MUSE_EXPORTER_CONTENT:
      MUSE_EXPORTER_TOKEN:
      MUSE_EXPORTER_TRACE_URL: &trace-url ${MUSE_EXPORTER_TRACE_URL:-${MUSE_GRAFANA_URL:-http://localhost:3000}/d/muse-run?viewPanel=100&var-session={session_id}&var-trace={trace_id}}
    volumes:
      # The target is fixed, since Compose expands `~` and `./` in a source only.
      - type: bind
        source: ${MUSE_STORE:-${XDG_DATA_HOME:-${HOME}/.local/share}/muse}
        target: *store
        read_only: true
        bind:
          create_host_path: false
      - ./stack/exporter.toml:/etc/muse-exporter/config.toml:ro
      - exporter-state:/var/lib/muse-exporter
    ports: ["127.0.0.1:19477:19477"]

  demo:
    <<: *exporter
    profiles: [demo]
    restart: "no"
    command: [demo]
    environment:
      MUSE_EXPORTER_HOST: demo
      MUSE_EXPORTER_EXTERNAL_URL: http://localhost:19478
      MUSE_EXPORTER_OTLP_ENDPOINT: http://tempo:4318
      MUSE_EXPORTER_CONTENT: redacted
      MUSE_EXPORTER_TRACE_URL: *trace-url
    networks:
      default:
        aliases: [demo.invalid]
    ports: ["127.0.0.1:19478:19477"]
    depends_on: [grafana, alertmanager]

  prometheus:
    <<: *service
    image: prom/prometheus:v3.13.2
    command:
      - --config.file=/etc/muse/stack/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.external-url=${MUSE_PROMETHEUS_URL:-http://localhost:9090}
      - --web.route-prefix=/
      - --web.user-assets=/etc/muse/alerts/runbooks
    environment:
      MUSE_GRAFANA_URL: ${MUSE_GRAFANA_URL:-http://localhost:3000}
      MUSE_RUNBOOKS_URL:
      MUSE_EXPORTER_TRACE_URL:
    volumes:
      - ./stack:/etc/muse/stack:ro
      - ./alerts:/etc/muse/alerts:ro
      - prometheus-data:/prometheus
    ports: ["127.0.0.1:9090:9090"]
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]

  alertmanager:
    <<: *service
    image: prom/alertmanager:v0.34.0
    command:
      - --config.file=/etc/muse/alerts/alertmanager.yml
      - --storage.path=/alertmanager
      - --web.external-url=http://localhost:9093
      - --cluster.listen-address=
    volumes:
      - ./alerts:/etc/muse/alerts:ro
      - ./secrets:/run/secrets:ro
      - alertmanager-data:/alertmanager
    ports: ["127.0.0.1:9093:9093"]
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9093/-/ready"]

  tempo:
    <<: *service
    image: grafana/tempo:3.0.3
    command: [-target=all, -config.file=/etc/tempo.yml]
    volumes:
      - ./stack/tempo.yml:/etc/tempo.yml:ro
      - tempo-data:/var/tempo
    ports: ["127.0.0.1:3200:3200", "127.0.0.1:4318:4318"]
    healthcheck:
      <<: *healthcheck
      test: [CMD, /tempo, -health]

  grafana:
    <<: *service
    # Later versions do not come with the Prometheus and Tempo data sources.
    image: grafana/grafana:13.1.3
    environment:
      GF_SERVER_ROOT_URL: ${MUSE_GRAFANA_URL:-http://localhost:3000}
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_ADMIN_PASSWORD:-admin}
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /var/lib/grafana/dashboards/muse-fleet.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
    volumes:
      - ./dashboards/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./dashboards/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./dashboards/json:/var/lib/grafana/dashboards:ro
      - grafana-data:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]
    depends_on: [prometheus, tempo]
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]

volumes:
  exporter-state:
  prometheus-data:
  alertmanager-data:
  tempo-data:
  grafana-data:
