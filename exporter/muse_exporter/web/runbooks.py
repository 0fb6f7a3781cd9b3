"""Serves the runbooks that alerts link to."""

from fastapi import APIRouter, HTTPException, Request, Response
from markdown_it import MarkdownIt
from markupsafe import Markup

from muse_exporter.bundle import bundle_root
from muse_exporter.web.rendering import Renderer


def router(renderer: Renderer) -> APIRouter:
    routes = APIRouter(include_in_schema=False)

    @routes.get("/runbooks/{name}")
    def runbook(request: Request, name: str) -> Response:
        for file in (bundle_root() / "alerts" / "runbooks").glob("*.md"):
            if file.name == name:
                body = Markup(MarkdownIt("js-default").render(file.read_text("utf-8")))
                return renderer.page(request, "runbook.html", alert=file.stem, body=body)
        raise HTTPException(404)

    return routes
