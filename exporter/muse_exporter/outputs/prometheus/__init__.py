"""The Prometheus output."""
