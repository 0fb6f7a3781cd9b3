"""A session's progress record as a comment on its pull request.

It has times of day and no ages, so that the comment of a dead exporter does not look fresh. Text from a log is set as
code, where GitHub sees no mention, reference, link or markup.
"""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from muse_exporter import privacy
from muse_exporter.model.report import SessionReport
from muse_exporter.model.vocabulary import State
from muse_exporter.views import wording
from muse_exporter.views.markdown import code
from muse_exporter.views.outbound import Outbound, OutboundSession
from muse_exporter.words import counted

_MAX_LISTED = 20
_STALE = "Nothing shows whether it still works. This is not a failure: check before you restart it."


class CommentText(NamedTuple):
    """Each text begins with the one before it."""

    marker: str
    news: str
    """Up to the end of what matters more than progress: the state, CI and the blockers."""
    body: str
    may_be_first: bool
    """False for a session that is worth correcting a comment for, but not starting one."""


def comment_text(report: SessionReport, outbound: Outbound) -> CommentText:
    session = outbound.session(report)
    marker = f"<!-- muse-exporter session {session.session_id} -->"
    news = "\n".join((marker, *_news(report, session)))
    parts = [
        news,
        "\n".join(f"- **{label}:** {value}" for label, value in _record(report, session) if value),
        *_milestones("Completed", report.completed_milestones, outbound),
        *_milestones("Remaining", report.remaining_milestones, outbound),
        "<sub>muse-exporter edits this comment in place. It shows what was known at the last edit.</sub>",
    ]
    return CommentText(marker, news, "\n\n".join(parts), not report.is_history and report.state is not State.IDLE)


def _news(report: SessionReport, session: OutboundSession) -> Iterator[str]:
    yield f"### Muse session {code(session.session_name or session.session_id)}: {report.state}"
    if report.state is State.STALE_UNKNOWN:
        yield f"\n{_STALE}"
    if session.stall:
        yield f"\n**Stalled:** {session.stall.kind}"
    if session.ci:
        yield f"\n**CI:** {session.ci.state} at {code(session.ci.sha[:7])}"
    for blocker in session.blockers[:_MAX_LISTED]:
        yield f"\n**Blocker:** {blocker.kind} since {_time(blocker.since)}: {code(blocker.summary)}"


def _record(report: SessionReport, session: OutboundSession) -> Iterator[tuple[str, str | None]]:
    def as_code(text: str | None) -> str | None:
        return text and code(text)

    yield "Phase", as_code(session.phase)
    yield "Working on", as_code(session.working_on)
    if tests := session.tests:
        yield "Tests", wording.test_summary(tests)
        yield "Failing", ", ".join(map(code, wording.failing_tests(tests)))
    done, left = len(report.completed_milestones), len(report.remaining_milestones)
    yield "Milestones", f"{done} completed, {left} remaining" if done or left else None
    yield "Next checkpoint", as_code(session.next_checkpoint)
    yield "Started", _time(report.started_at)
    yield "Last heartbeat", _time(report.last_heartbeat_at)
    yield "Last material change", _time(report.last_material_change_at) or "none"
    yield "Ended", _time(report.ended_at)
    yield "Branch", as_code(session.branch)
    yield "Head SHA", as_code(session.head_sha and session.head_sha[:7])
    yield "Run ID", as_code(session.run_id)
    yield "Session", f"{code(session.session_id)} on {code(session.host)}"


def _milestones(title: str, milestones: Sequence[str], outbound: Outbound) -> Iterator[str]:
    texts = (outbound.prose(text, privacy.SHORT_TEXT) for text in milestones[:_MAX_LISTED])
    if lines := [f"- {code(text)}" for text in texts if text]:
        left_out = len(milestones) - _MAX_LISTED
        more = [f"- and {counted(left_out, 'other')}"] if left_out > 0 else []
        yield "\n".join((f"**{title}**\n", *lines, *more))


def _time(at: float | None) -> str | None:
    return None if at is None else datetime.fromtimestamp(at, UTC).strftime("%H:%M UTC on %Y-%m-%d")
