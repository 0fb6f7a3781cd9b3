"""The forms of a session's pages: what they are filled with, and the route that takes them."""

from urllib.parse import quote, unquote

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse

from muse_exporter.durations import DAY
from muse_exporter.errors import ExporterError, UsageError
from muse_exporter.model.decision import Way
from muse_exporter.model.report import SessionReport
from muse_exporter.service.view import View
from muse_exporter.sessions.acknowledging import MAX_NAME, MAX_NOTE, mark_of
from muse_exporter.sessions.findings import MAX_RESULT_ID
from muse_exporter.views import safe
from muse_exporter.web.bodies import AckBody, AnswerBody, CallBody, from_form, read_form
from muse_exporter.web.errors import status_of
from muse_exporter.web.rendering import Renderer, way_to_root

_SIGNED = "form"
_NAME_COOKIE = "muse_exporter_name"
_BODIES: dict[str, type[AckBody | AnswerBody | CallBody]] = {"ack": AckBody, "answer": AnswerBody, "call": CallBody}


def form_values(request: Request, view: View, report: SessionReport) -> dict[str, object]:
    """What forms.html needs. Another site cannot read `key`, and so cannot send a form."""
    return {
        "action": _page_of(request, safe.identifier(report.session_id)),
        "key": view.desk.signature(_SIGNED),
        "name": unquote(request.cookies.get(_NAME_COOKIE, "")),
        "marks": " ".join(map(mark_of, report.alerts)),
        "limits": {"by": MAX_NAME, "note": MAX_NOTE, "result_id": MAX_RESULT_ID},
    }


def router(view: View, renderer: Renderer) -> APIRouter:
    routes = APIRouter(include_in_schema=False)

    @routes.post("/sessions/{session:path}")
    async def submit(request: Request, session: str) -> Response:
        fields, page = await read_form(request), _page_of(request, session)
        if not view.desk.has_signed(_SIGNED, fields.pop("key", "")):
            raise HTTPException(403, "This form did not come from this exporter's page")
        try:
            if (kind := _BODIES.get(fields.pop("form", ""))) is None:
                raise UsageError("there is no such form")
            shown = fields.pop("shown", "")
            await run_in_threadpool(view.desk.decide, session, from_form(fields, kind).wish(Way.PAGE, shown))
        except ExporterError as error:
            why, note = safe.message(str(error)), safe.whole(fields.get("note", ""))
            return renderer.page(request, "refused.html", status=status_of(error), why=why, note=note, page=page)
        response = RedirectResponse(page, 303)
        if name := fields.get("by"):
            response.set_cookie(_NAME_COOKIE, quote(name, safe=""), max_age=int(365 * DAY), httponly=True)
        return response

    return routes


def _page_of(request: Request, session: str) -> str:
    return f"{way_to_root(request)}sessions/{quote(session, safe='', errors='replace')}"
