"""Answers a bad address or query with a page. Routes for programs keep FastAPI's JSON."""

from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exception_handlers import http_exception_handler, request_validation_exception_handler
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from muse_exporter.errors import ExporterError, NotFoundError, RefusedError, UsageError
from muse_exporter.web.access import OPEN_PATHS
from muse_exporter.web.rendering import Renderer

_STATUSES = ((NotFoundError, 404), (RefusedError, 409), (UsageError, 422))


def status_of(error: ExporterError) -> int:
    """The HTTP status for a decision that was not recorded."""
    return next((status for kind, status in _STATUSES if isinstance(error, kind)), 503)


def explain_with_pages(app: FastAPI, renderer: Renderer) -> None:
    """Installs the handlers of both kinds of error."""

    @app.exception_handler(HTTPException)
    async def bad_address(request: Request, error: HTTPException) -> Response:
        if _is_for_programs(request):
            return await http_exception_handler(request, error)
        heading = "No such page" if error.status_code == HTTPStatus.NOT_FOUND else error.detail
        page = renderer.page(request, "error.html", status=error.status_code, heading=heading, faults={})
        page.headers.update(error.headers or {})
        return page

    @app.exception_handler(RequestValidationError)
    async def bad_query(request: Request, error: RequestValidationError) -> Response:
        if _is_for_programs(request):
            return await request_validation_exception_handler(request, error)
        faults = {fault["loc"][-1]: fault["msg"] for fault in error.errors()}
        return renderer.page(request, "error.html", status=422, heading="This address has a mistake", faults=faults)


def _is_for_programs(request: Request) -> bool:
    path: str = request.scope["path"]
    return path in OPEN_PATHS or f"{path}/".startswith("/api/")
