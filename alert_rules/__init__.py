"""Generates `alerts/rules.yml`. Run it as `python -m alert_rules`."""
