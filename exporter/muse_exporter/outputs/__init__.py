"""What leaves the exporter: metrics and spans."""
