"""Puts the routes together."""

from fastapi import FastAPI

from muse_exporter import __version__
from muse_exporter.service.view import View
from muse_exporter.settings import Settings
from muse_exporter.web import access, api, deciding, errors, forms, pages, report, runbooks
from muse_exporter.web.rendering import Renderer


def create_app(view: View, settings: Settings, token: str | None, *, demo: bool = False) -> FastAPI:
    # The interactive API pages load their scripts from a CDN.
    app = FastAPI(title="muse-exporter", version=__version__, docs_url=None, redoc_url=None)
    renderer = Renderer(settings, demo=demo)
    app.include_router(api.router(view, settings))
    app.include_router(pages.router(view, settings, renderer))
    app.include_router(deciding.router(view))
    app.include_router(forms.router(view, renderer))
    app.include_router(report.router(view, settings, renderer))
    app.include_router(runbooks.router(renderer))
    errors.explain_with_pages(app, renderer)
    app.add_middleware(access.Guard, settings=settings, token=token, renderer=renderer)
    return app
