"""The state file: marks, counter totals, acknowledgements and the outbox."""
