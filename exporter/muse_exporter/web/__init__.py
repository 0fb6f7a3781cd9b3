"""The HTTP server: metrics, health, the API and the pages."""
