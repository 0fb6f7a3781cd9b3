"""Takes the decisions that reach a running `serve`: from a page, the API or a notification's button."""

import hmac
import threading
import time
from typing import Protocol, TypeVar

from muse_exporter.assess.subject import Subject
from muse_exporter.errors import ExporterError, NotFoundError
from muse_exporter.model.report import SessionReport
from muse_exporter.sessions.acknowledging import AckRequest, UndoRequest, acknowledge, undo
from muse_exporter.sessions.answering import AnswerRequest, answer
from muse_exporter.sessions.findings import Finding, record_finding
from muse_exporter.sessions.timeline import Timeline
from muse_exporter.settings import Settings

Wish = AckRequest | UndoRequest | Finding | AnswerRequest
"""What a person asks to have recorded."""

_T = TypeVar("_T")


class LiveSessions(Protocol):
    """The running service, as the desk needs it."""

    @property
    def ready(self) -> bool: ...

    def refresh(self) -> None:
        """Waits until the logs and the state file have been read again."""

    def report(self, session: str) -> SessionReport | None: ...

    def timeline(self, session: str) -> Timeline | None: ...

    def subject(self, session_id: str) -> Subject: ...


class Desk:
    """Calls the functions that the commands call, one at a time, so that the second of two people finds the first."""

    def __init__(self, settings: Settings, sessions: LiveSessions, secret: bytes) -> None:
        self._settings, self._sessions, self._secret = settings, sessions, secret
        self._lock = threading.Lock()

    def decide(self, session: str, wish: Wish) -> SessionReport:
        """Returns the session once the effect shows. An `ExporterError` says, in raw text, why there is none."""
        if not self._sessions.ready:
            raise ExporterError("the first pass over the logs is not done; try again in a moment")
        with self._lock:
            self._sessions.refresh()
            report, state_dir, now = _found(self._sessions.report(session)), self._settings.state_dir, time.time()
            match wish:
                case AckRequest():
                    acknowledge(state_dir, self._sessions.subject(report.session_id), report, wish, now)
                case UndoRequest():
                    undo(state_dir, report, wish, now)
                case Finding():
                    record_finding(state_dir, _found(self._sessions.timeline(session)), wish, now)
                case AnswerRequest():
                    answer(self._settings, self._sessions.subject(report.session_id), report, wish, now)
            self._sessions.refresh()
            return self._sessions.report(report.session_id) or report

    def signature(self, text: str) -> str:
        """Shows that a form or a button came from this exporter. It outlasts a restart."""
        return hmac.new(self._secret, text.encode(errors="replace"), "sha256").hexdigest()[:32]

    def has_signed(self, text: str, signature: str) -> bool:
        return hmac.compare_digest(self.signature(text).encode(), signature.encode(errors="replace"))


def _found(session: _T | None) -> _T:
    if session is None:
        raise NotFoundError("no such session")
    return session
