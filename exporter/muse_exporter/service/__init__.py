"""The long-running jobs behind `serve` and `backfill`."""
