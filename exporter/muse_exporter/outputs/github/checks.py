"""Reads a commit's check runs and statuses, and gives one verdict."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct

from muse_exporter.model.ci import Ci, CiState
from muse_exporter.outputs.github.api import Api, TurnedDownError

_WORST_FIRST = (CiState.FAILING, CiState.PENDING, CiState.UNKNOWN, CiState.PASSING)
_STATES = {
    **dict.fromkeys(("success", "neutral", "skipped", "warning"), CiState.PASSING),
    **dict.fromkeys(("failure", "error", "timed_out", "startup_failure"), CiState.FAILING),
    "pending": CiState.PENDING,
}


class _Run(Struct):
    """A check run or a workflow run."""

    id: int = 0
    name: str | None = None
    status: str | None = None
    conclusion: str | None = None
    html_url: str | None = None
    workflow_id: int | None = None
    event: str | None = None


class _Runs(Struct):
    check_runs: list[_Run] = []
    workflow_runs: list[_Run] = []


class _Status(Struct):
    state: str | None = None
    status: str | None = None
    """Gitea's name for `state`."""
    target_url: str | None = None


class _Statuses(Struct):
    """The combined status. Its own `state` is of no use, as it says `pending` where there is no status at all."""

    statuses: list[_Status] | None = None
    total_count: int = 0


class _Result(NamedTuple):
    state: CiState
    url: str | None = None


def read_ci(api: Api, repository: str, sha: str) -> Ci:
    """The worst of the commit's results. Raises `ApiError` where none can be read."""
    base = f"/repos/{repository}"
    results: list[_Result] = []
    refusals = []
    for source in (_of_runs, _of_statuses):
        try:
            results += source(api, base, sha)
        except TurnedDownError as refusal:
            refusals.append(refusal)
    # A server may lack one kind altogether. A kind that is forbidden may hide a failure.
    is_hidden = len(refusals) == 2 or any(not refusal.is_missing for refusal in refusals)
    if is_hidden and not results:
        raise refusals[-1]
    if is_hidden:
        results.append(_Result(CiState.UNKNOWN))
    state, url = min(results, key=lambda result: _WORST_FIRST.index(result.state), default=_Result(CiState.NONE))
    return Ci(state, sha, url if url and url.startswith(("https://", "http://")) else None)


def _of_statuses(api: Api, base: str, sha: str) -> Iterator[_Result]:
    for page in api.pages(f"{base}/commits/{sha}/status", _Statuses):
        for status in page.statuses or ():
            yield _Result(_STATES.get(status.state or status.status or "", CiState.UNKNOWN), status.target_url)


def _of_runs(api: Api, base: str, sha: str) -> Iterator[_Result]:
    runs = _runs(api, base, sha)
    not_cancelled = {run.name for run in runs if run.conclusion != "cancelled"}
    for run in runs:
        if run.status != "completed":
            yield _Result(CiState.PENDING, run.html_url)
        elif run.conclusion != "cancelled" or run.name not in not_cancelled:  # or else another run took its place
            yield _Result(_STATES.get(run.conclusion or "", CiState.UNKNOWN), run.html_url)


def _runs(api: Api, base: str, sha: str) -> list[_Run]:
    """The check runs or, for a token that may not read them, the latest run of each workflow."""
    try:
        return [run for page in api.pages(f"{base}/commits/{sha}/check-runs", _Runs) for run in page.check_runs]
    except TurnedDownError:
        with suppress(TurnedDownError):
            runs = (
                run for page in api.pages(f"{base}/actions/runs", _Runs, head_sha=sha) for run in page.workflow_runs
            )
            in_order = sorted(runs, key=lambda run: run.id)
            return list({(run.workflow_id, run.name, run.event): run for run in in_order}.values())
        raise
