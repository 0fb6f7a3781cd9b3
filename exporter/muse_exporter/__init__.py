"""A read-only sidecar that turns Muse Code's logs into run states, metrics and spans."""

__version__ = "0.1.0"
