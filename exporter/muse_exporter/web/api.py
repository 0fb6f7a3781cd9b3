"""The routes that read: JSON, and those for Prometheus and for supervisors."""

from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import PlainTextResponse

from muse_exporter.recovery.advice import advise
from muse_exporter.service.view import View
from muse_exporter.settings import Settings
from muse_exporter.views.session_json import session_json, sessions_json
from muse_exporter.views.session_schema import SessionJson, SessionsJson

_METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_T = TypeVar("_T")
_Responses = dict[int | str, dict[str, Any]]
_NOT_READY: _Responses = {503: {"description": "The first pass over the logs is not done."}}
_NOT_FOUND: _Responses = {404: {"description": "No one session has this id, part of an id or name."}, **_NOT_READY}


def router(view: View, settings: Settings) -> APIRouter:
    routes = APIRouter()

    def require_ready() -> None:
        if not view.ready:
            raise HTTPException(503, "The first pass over the logs is not done.", {"Retry-After": "1"})

    def look_up(find: Callable[[str], _T | None], session_id: str) -> _T:
        require_ready()
        if (found := find(session_id)) is None:
            raise HTTPException(404, "No such session.")
        return found

    @routes.get("/api/sessions", responses=_NOT_READY)
    def sessions() -> SessionsJson:
        """The exported sessions, those that need a person first, and what could not be read."""
        require_ready()
        return sessions_json(view.reports(), view.problems())

    @routes.get("/api/sessions/{session_id}", responses=_NOT_FOUND)
    def session(session_id: str) -> SessionJson:
        """One session, however old."""
        return session_json(look_up(view.report, session_id))

    @routes.get("/api/sessions/{session_id}/recovery", responses=_NOT_FOUND)
    def recovery(session_id: str, assume_stopped: bool = False) -> dict[str, Any]:
        """The verdict of `muse-exporter recover --json`."""
        advice = advise(look_up(view.timeline, session_id), settings, assume_stopped=assume_stopped)
        return dict(msgspec.to_builtins(advice))

    # These run on the event loop, so that page requests that fill the thread pool cannot hold them up.

    @routes.get("/metrics", response_class=PlainTextResponse, responses=_NOT_READY)
    async def metrics() -> Response:
        """Prometheus metrics. 503 until ready, since a missing series would resolve its alert."""
        require_ready()
        return Response(view.metrics(), media_type=_METRICS_TYPE)

    @routes.head("/healthz", include_in_schema=False)
    @routes.get("/healthz", response_class=PlainTextResponse, responses={503: {"description": "Stuck or dead."}})
    async def healthz() -> Response:
        """200 while the tailer makes its passes."""
        return PlainTextResponse("ok\n") if view.healthy else PlainTextResponse("the exporter is stuck\n", 503)

    @routes.head("/readyz", include_in_schema=False)
    @routes.get("/readyz", response_class=PlainTextResponse, responses=_NOT_READY)
    async def readyz() -> str:
        """200 once the first pass is done."""
        require_ready()
        return "ok\n"

    return routes
