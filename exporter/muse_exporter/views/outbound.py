"""What may leave the machine at a content level: in metrics, spans and notifications."""

import re
from dataclasses import replace
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from muse_exporter import privacy
from muse_exporter.model.check_in import CheckIn
from muse_exporter.model.events import Arguments
from muse_exporter.model.report import Blocker, SessionReport
from muse_exporter.model.stall import Stall
from muse_exporter.model.steps import Call, Retry, Wait
from muse_exporter.model.vocabulary import Content, TestCounts
from muse_exporter.views import safe
from muse_exporter.views.safe import optional
from muse_exporter.views.steps import AnyStep, safe_retry, safe_stall, safe_tests, without_free_text

_ONE_WORD = re.compile(r"[A-Za-z_-]{1,32}")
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
    phase: str | None
    working_on: str | None
    next_checkpoint: str | None
    stall: Stall | None
    tests: TestCounts | None
    """At the level `metadata`, without the names of failing tests."""
    retry: Retry | None
    blockers: tuple[Blocker, ...]
    """At the level `metadata`, the summary of each is only its program."""


_texts_of = attrgetter(*OutboundSession._fields)


class Outbound:
    """One destination's content level, and the hosts whose URLs it may be sent."""

    def __init__(self, content: Content, allowed_hosts: tuple[str, ...]) -> None:
        self._tells_text = content is Content.REDACTED
        self._allowed_hosts = allowed_hosts
        self._line = safe.remembered(lambda text: privacy.for_export(text, allowed_hosts))
        self._name = safe.remembered(lambda text: privacy.for_export(safe.name(text), allowed_hosts))
        self._session = lru_cache(maxsize=4096)(self._safe_session)  # few change between two scrapes

    def session(self, raw: SessionReport) -> OutboundSession:
        """The names of a session, and its free text if the level allows."""
        return self._session(_texts_of(raw))

    def _safe_session(self, texts: tuple[Any, ...]) -> OutboundSession:
        raw = OutboundSession(*texts)
        return OutboundSession(
            session_id=safe.identifier(raw.session_id),
            lane=raw.lane,
            run_id=optional(safe.identifier, raw.run_id),
            trace_id=raw.trace_id,
            session_name=optional(self._name, raw.session_name),
            host=self._name(raw.host),
            repo=optional(self._name, raw.repo),
            branch=optional(self._name, raw.branch),
            model=optional(self._name, raw.model),
            muse_version=optional(self._name, raw.muse_version),
            head_sha=optional(self._name, raw.head_sha),
            pr=optional(self._line, raw.pr),
            phase=optional(self._phase, raw.phase),
            working_on=optional(self._line, raw.working_on) if self._tells_text else None,
            next_checkpoint=optional(self._line, raw.next_checkpoint) if self._tells_text else None,
            stall=raw.stall and safe_stall(raw.stall, self._name),
            tests=raw.tests and (safe_tests(raw.tests, self._line) if self._tells_text else raw.tests.without_names()),
            retry=raw.retry and safe_retry(raw.retry),
            blockers=tuple(map(self._blocker, raw.blockers)),
        )

    def step(self, raw: AnyStep) -> AnyStep:
        """A copy of a step. Its command line, path or question is there only if the level allows."""
        step = without_free_text(raw)
        if self._tells_text and isinstance(raw, Call) and isinstance(step, Call):
            command, path = (optional(self._step_text, text) for text in (raw.arguments.command, raw.arguments.path))
            step.arguments = Arguments(command=command, path=path)
        elif self._tells_text and isinstance(raw, Wait) and isinstance(step, Wait):
            step.text = self._step_text(raw.text)
        return step

    def _step_text(self, text: str) -> str:
        return privacy.for_export(text, self._allowed_hosts, _STEP_TEXT_LIMIT)

    def _phase(self, phase: str) -> str:
        """A declared phase is free text, and more than a word of it could be anything."""
        shown = self._line(safe.phase(phase))
        return shown if self._tells_text or _ONE_WORD.fullmatch(shown) else "OTHER"

    def _blocker(self, raw: Blocker) -> Blocker:
        program = safe.name(raw.program)
        if not self._tells_text:
            return replace(raw, summary=program, program=program, check_in=None)
        check_in = raw.check_in and CheckIn(*map(self._line, raw.check_in))
        return replace(raw, summary=self._line(raw.summary), program=program, check_in=check_in)
