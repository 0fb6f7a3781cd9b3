"""What may leave the machine at a content level: in metrics, spans and notifications."""

from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from muse_exporter import privacy
from muse_exporter.model.check_in import CheckIn
from muse_exporter.model.ci import Ci
from muse_exporter.model.decided_waits import AskWait
from muse_exporter.model.decision import Decision, Way
from muse_exporter.model.report import Blocker, SessionReport
from muse_exporter.model.stall import Stall
from muse_exporter.model.steps import Call, Retry, Wait
from muse_exporter.model.tools import Arguments
from muse_exporter.model.vocabulary import BlockerKind, Content, State, TestCounts
from muse_exporter.privacy import Shape
from muse_exporter.privacy.embedded import command_without_content, prose_without_content
from muse_exporter.views import names, safe
from muse_exporter.views.safe import optional
from muse_exporter.views.steps import OUTBOUND, AnyStep, safe_retry, safe_stall, safe_tests, without_free_text

_STEP_TEXT_LIMIT = 1000  # Tempo cuts an attribute at 2 KB


class OutboundSession(NamedTuple):
    """All the text of a report that may leave. A field that is not listed here cannot."""

    session_id: str
    lane: str
    run_id: str | None
    trace_id: str | None
    session_name: str | None
    host: str
    repo: str | None
    branch: str | None
    model: str | None
    muse_version: str | None
    head_sha: str | None
    pr: str | None
    ci: Ci | None
    """Without its URL."""
    phase: str | None
    working_on: str | None
    next_checkpoint: str | None
    stall: Stall | None
    tests: TestCounts | None
    """At the level `metadata`, without the names of failing tests."""
    retry: Retry | None
    blockers: tuple[Blocker, ...]
    """At the level `metadata`, the summary of each is only its program."""
    decisions: tuple[Decision, ...]


_texts_of = attrgetter(*OutboundSession._fields)


class Outbound:
    """One destination's content level, and the hosts whose URLs it may be sent."""

    def __init__(self, content: Content, allowed_hosts: tuple[str, ...]) -> None:
        self._tells_text = content is Content.REDACTED
        self._allowed_hosts = allowed_hosts
        self._line = safe.remembered(lambda text: privacy.for_export(text, allowed_hosts))
        self._note = safe.remembered(lambda text: self.prose(text, privacy.SHORT_TEXT))
        self._command_line = safe.remembered(lambda text: self.command(text, privacy.SHORT_TEXT))
        self._session = lru_cache(maxsize=4096)(self._safe_session)  # few change between two scrapes

    def session(self, raw: SessionReport) -> OutboundSession:
        """The names of a session, and its free text if the level allows."""
        is_running_it = any(call.is_command and call.summary == raw.working_on for call in raw.open_calls)
        return self._session(_texts_of(raw), is_running_it)

    def _safe_session(self, texts: tuple[Any, ...], is_running_it: bool) -> OutboundSession:
        """`is_running_it` says that what is being worked on is a command line."""
        raw = OutboundSession(*texts)
        return OutboundSession(
            session_id=names.identifier(raw.session_id),
            lane=raw.lane,
            run_id=optional(names.identifier, raw.run_id),
            trace_id=raw.trace_id,
            session_name=optional(names.session, raw.session_name) or None,
            host=names.word(raw.host),
            repo=optional(names.repository, raw.repo) or None,
            branch=optional(names.branch, raw.branch) or None,
            model=optional(names.word, raw.model),
            muse_version=optional(names.word, raw.muse_version),
            head_sha=optional(names.commit, raw.head_sha) or None,
            pr=self._line(raw.pr) if raw.pr and Shape.PULL_REQUEST.fits(raw.pr) else None,
            ci=raw.ci and Ci(raw.ci.state, names.commit(raw.ci.sha)),
            phase=optional(self._phase, raw.phase),
            working_on=optional(self._command_line if is_running_it else self._note, raw.working_on) or None,
            next_checkpoint=optional(self._note, raw.next_checkpoint) or None,
            stall=raw.stall and safe_stall(raw.stall, names.program),
            tests=raw.tests and (safe_tests(raw.tests, self._line) if self._tells_text else raw.tests.without_names()),
            retry=raw.retry and safe_retry(raw.retry, names.word),
            blockers=tuple(map(self._blocker, raw.blockers)),
            decisions=tuple(map(self._decision, raw.decisions)),
        )

    def reason(self, raw: SessionReport) -> str:
        """The sentence of evidence for a session's state. A failure's error text is left out at any level."""
        quote = raw.reason_quote
        if not quote:
            return raw.reason
        if (statement := raw.reason.removesuffix(f": {quote}.")) != raw.reason:
            is_told = self._tells_text and raw.state is State.BLOCKED
            return f"{statement}: {self._note(quote)}." if is_told else f"{statement}."
        return raw.reason.replace(quote, names.program(quote))

    def step(self, raw: AnyStep) -> AnyStep:
        """A copy of a step. Its command line, path or question is there only if the level allows."""
        step = without_free_text(raw, OUTBOUND)
        if self._tells_text and isinstance(raw, Call) and isinstance(step, Call):
            command, path = optional(self.command, raw.arguments.command), optional(self.path, raw.arguments.path)
            step.arguments = Arguments(command=command, path=path)
        elif isinstance(raw, Wait) and isinstance(step, Wait):
            step.text = self.command(raw.text) if raw.kind is BlockerKind.APPROVAL else self.prose(raw.text)
        if isinstance(raw, AskWait) and isinstance(step, AskWait):
            step.answer = raw.answer and self._decision(raw.answer)
        return step

    def command(self, text: str, limit: int = _STEP_TEXT_LIMIT) -> str:
        """A command as one line, without the file contents and prompts that it holds. Empty at the level `metadata`."""
        if not self._tells_text:
            return ""
        bare = command_without_content(text)
        return safe.excerpt(self._without_urls(bare), limit) if "\n" in bare else self._export(bare, limit)

    def prose(self, text: str, limit: int = _STEP_TEXT_LIMIT) -> str:
        """The same for a question or a note, which may quote a command."""
        return self._export(prose_without_content(text), limit) if self._tells_text else ""

    def whole(self, text: str, *, is_command: bool = False) -> str:
        """The same for what a person must judge, with its lines and not cut short."""
        without_content = command_without_content if is_command else prose_without_content
        return safe.whole(self._without_urls(without_content(text))) if self._tells_text else ""

    def path(self, text: str) -> str:
        """A file's path. Empty at the level `metadata`."""
        return self._export(text, _STEP_TEXT_LIMIT) if self._tells_text else ""

    def _export(self, text: str, limit: int) -> str:
        return privacy.for_export(text, self._allowed_hosts, limit)

    def _without_urls(self, text: str) -> str:
        return privacy.without_urls(privacy.redact(text), self._allowed_hosts)

    def _phase(self, phase: str) -> str:
        """A declared phase is free text, and more than a word of it could be anything."""
        shown = self._line(safe.phase(prose_without_content(phase)))
        return shown if self._tells_text or Shape.PHASE.fits(shown) else "OTHER"

    def _decision(self, raw: Decision) -> Decision:
        """Names and notes are free text, so they leave only if the level allows."""
        by, note, subject = (optional(self._note, text) or None for text in (raw.by, raw.note, raw.subject))
        if raw.way is Way.AGENT:
            subject = optional(names.program, raw.subject)
        return Decision(raw.at, raw.choice, raw.way, by, note, subject)

    def _blocker(self, raw: Blocker) -> Blocker:
        program = names.program(raw.program)
        if not self._tells_text:
            return Blocker(raw.kind, raw.since, program, program, None, raw.stops_main_agent)
        summary = self._command_line(raw.summary) if raw.kind is BlockerKind.APPROVAL else self._note(raw.summary)
        check_in = raw.check_in and CheckIn._make(map(self._note, raw.check_in))
        return Blocker(raw.kind, raw.since, summary, program, check_in, raw.stops_main_agent)
