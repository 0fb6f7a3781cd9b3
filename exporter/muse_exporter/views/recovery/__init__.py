"""Makes recovery's advice, and the logs and patches in its bundle, safe to show."""
