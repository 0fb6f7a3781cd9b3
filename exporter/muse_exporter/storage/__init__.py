"""The state file: marks, totals, acknowledgements, transitions and the outbox, and the ledger that writes them."""
