apiVersion: 1

providers:
  - name: muse-exporter
    folder: Muse
    type: file
    allowUiUpdates: false
    options:
      path: /var/lib/grafana/dashboards
