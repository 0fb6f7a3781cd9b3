"""Checks the token for GitHub, and that it can read the repositories that are listed by name."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress

from muse_exporter.doctor.finding import Finding, Result
from muse_exporter.errors import UsageError
from muse_exporter.outputs.github.api import Api, ApiError, TurnedDownError
from muse_exporter.outputs.github.server import Server
from muse_exporter.settings.model import Settings

_REMEDY = "Check GITHUB_API_URL and the token. It must read checks and statuses, and write pull requests to comment."


def check_github(settings: Settings, environ: Mapping[str, str]) -> Finding:
    """Only reads, so it cannot tell whether the token may comment."""
    try:
        api = Api(Server(settings.github_repo, environ), time.time)
    except UsageError as error:
        return Finding("github", Result.FAILED, str(error), "Correct that variable, or unset it.")
    place = api.server.url
    try:
        with suppress(TurnedDownError):  # the token of Actions may not ask who it is
            api.get("/user", object)
        for name in filter(re.compile(r"[\w.-]+/[\w.-]+").fullmatch, settings.github_repo):
            place = f"{name} at {api.server.url}"
            api.get(f"/repos/{name}", object)
    except ApiError as error:
        return Finding("github", Result.FAILED, f"{place}: {error}", _REMEDY)
    return Finding("github", Result.OK, f"{api.server.url} accepts the token")
