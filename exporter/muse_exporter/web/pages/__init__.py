"""The pages for people: all sessions, one session, and its recovery verdict."""

from muse_exporter.web.pages.routes import router

__all__ = ["router"]
