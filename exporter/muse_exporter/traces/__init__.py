"""The OpenTelemetry output."""
