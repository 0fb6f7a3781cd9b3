"""GitHub: reads CI for what a session pushed, and keeps one comment on its pull request."""
