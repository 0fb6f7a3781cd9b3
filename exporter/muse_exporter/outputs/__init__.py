"""What leaves the exporter: metrics and spans.

An output implements `storage.entry.LedgerOutput`, and is registered in `service.sidecar.Sidecar`.
"""
