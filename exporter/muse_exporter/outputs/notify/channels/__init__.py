"""The destinations that a notice can be sent to, each a `Channel`."""
