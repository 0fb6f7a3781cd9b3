"""What boards are made of, in terms of Grafana's SDK."""
