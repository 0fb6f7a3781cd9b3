"""The lines that `run` prints. Its standard error may be a CI job's log, so they are worded as for another machine."""

from collections.abc import Iterator, Sequence

from muse_exporter.durations import format_age
from muse_exporter.model.report import Blocker, SessionReport
from muse_exporter.model.vocabulary import BlockerKind, Content
from muse_exporter.views import names, wording
from muse_exporter.views.outbound import Outbound


class RunLines:
    """Words the progress of a run at a content level."""

    def __init__(self, content: Content, allowed_hosts: tuple[str, ...]) -> None:
        self._outbound = Outbound(content, allowed_hosts)

    def progress(self, report: SessionReport) -> str:
        session = self._outbound.session(report)
        tests = f" Tests {session.tests.without_names()}." if session.tests else ""
        return f"{wording.short_session_id(session.session_id)} {report.state}: {self._outbound.reason(report)}{tests}"

    def giving_up(self, blockers: Sequence[Blocker], patience: float) -> Iterator[str]:
        """Says why the command was ended, and names what was asked."""
        yield f"Ended the command, which had been blocked for {format_age(patience)} (--fail-when-blocked)."
        for blocker in blockers:
            if blocker.kind is BlockerKind.APPROVAL:
                command = self._outbound.command(blocker.summary) or names.program(blocker.program)
                yield f"It asked for approval of `{command}`."
            elif not (text := self._outbound.prose(blocker.summary)):
                what = "asked a question" if blocker.kind is BlockerKind.QUESTION else "declared itself blocked"
                yield f"It {what}, whose text this log shows only with --content redacted."
            elif blocker.check_in:
                parts = ((label, self._outbound.prose(part)) for label, part in wording.check_in_lines(blocker))
                yield from (f"{label}: {part}" for label, part in parts if part)
            else:
                yield f"It asked: {text}" if blocker.kind is BlockerKind.QUESTION else f"It is blocked: {text}"
