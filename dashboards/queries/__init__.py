"""The PromQL that boards share."""
