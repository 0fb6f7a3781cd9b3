"""The made-up sessions that `muse-exporter demo` serves, and the writer of their logs."""
