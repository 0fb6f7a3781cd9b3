"""Generates the Grafana boards in `json/`. Run it as `python -m dashboards`."""
