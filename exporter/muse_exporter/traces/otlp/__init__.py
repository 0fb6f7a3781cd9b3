"""Delivers encoded spans over OTLP/HTTP: from the outbox for `serve`, and straight through for `backfill`."""
