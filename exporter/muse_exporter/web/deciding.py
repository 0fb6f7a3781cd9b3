"""The POST routes of the API, by which a person acknowledges, answers, or says what happened."""

from typing import Any

import msgspec
from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool

from muse_exporter.errors import ExporterError
from muse_exporter.model.decision import Way
from muse_exporter.service.view import View
from muse_exporter.views import safe
from muse_exporter.views.session_json import session_json
from muse_exporter.views.session_schema import SessionJson
from muse_exporter.web.bodies import AckBody, AnswerBody, Body, CallBody, read_json
from muse_exporter.web.errors import status_of

_REFUSALS: dict[int | str, dict[str, Any]] = {
    403: {"description": "Another site made the request."},
    404: {"description": "No such session or call."},
    409: {"description": "It has been settled, withdrawn or replaced."},
}


def router(view: View) -> APIRouter:
    routes = APIRouter(prefix="/api/sessions/{session_id}", responses=_REFUSALS)

    async def decide(request: Request, session: str, kind: type[Any], *about: str) -> SessionJson:
        try:
            body = await read_json(request, kind)
            return session_json(await run_in_threadpool(view.desk.decide, session, body.wish(Way.API, *about)))
        except ExporterError as error:
            raise HTTPException(status_of(error), safe.message(str(error))) from None

    @routes.post("/ack", openapi_extra=_takes(AckBody))
    async def ack(request: Request, session_id: str) -> SessionJson:
        """As `muse-exporter ack`."""
        return await decide(request, session_id, AckBody)

    @routes.post("/calls/{call_id}", openapi_extra=_takes(CallBody))
    async def call(request: Request, session_id: str, call_id: str) -> SessionJson:
        """As `muse-exporter ack --call`."""
        return await decide(request, session_id, CallBody, call_id)

    @routes.post("/answer", openapi_extra=_takes(AnswerBody))
    async def answer(request: Request, session_id: str) -> SessionJson:
        """As `muse-exporter answer`."""
        return await decide(request, session_id, AnswerBody)

    return routes


def _takes(kind: type[Body]) -> dict[str, Any]:
    """Describes a body for OpenAPI."""
    _, schemas = msgspec.json.schema_components([kind])
    return {"requestBody": {"content": {"application/json": {"schema": schemas[kind.__name__]}}}}
