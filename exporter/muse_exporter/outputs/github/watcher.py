"""Follows the sessions' CI and keeps their comments, from a thread of its own, so that GitHub delays nothing else."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass

from msgspec.structs import replace

from muse_exporter.durations import HOUR, MINUTE
from muse_exporter.errors import UsageError
from muse_exporter.model.ci import Ci, CiState, is_pending
from muse_exporter.model.evidence import Evidence
from muse_exporter.model.report import SessionReport
from muse_exporter.model.snapshot import Snapshot
from muse_exporter.model.transition import Transition
from muse_exporter.outputs.delivery.thread import SenderThread
from muse_exporter.outputs.github.comments import Author, Budget, Comment
from muse_exporter.outputs.github.lookup import CI_APPEARS_WITHIN, Lookup, push_shown_by
from muse_exporter.outputs.github.pulls import Pull, find_pull
from muse_exporter.outputs.github.server import Server
from muse_exporter.outputs.github.work import Work
from muse_exporter.probes.git.origin import Push
from muse_exporter.settings import Settings
from muse_exporter.views.comment import CommentText, comment_text
from muse_exporter.views.outbound import Outbound

_LOOK_EVERY = 15.0
"""All sessions together get one look at GitHub in this time, shared out by `_Watch.weight`."""
_RETRY_COMMENTS_EVERY = 2.0
_FLUSH_RETRIES_FOR = 5.0
_SETTLED = (CiState.PASSING, CiState.FAILING)


@dataclass
class _Watch:
    """One session. The tracker's thread sets the first four fields, and the watcher's the rest."""

    session_id: str
    work: Work
    asked_at: float
    report: SessionReport | None = None
    seen: Work | None = None
    """The work that the fields below were found for."""
    looked_at: float = -math.inf
    repository: str | None = None
    push: Push | None = None
    pull: Pull | None = None
    pull_found_for: object = None
    """The work's `publications` when GitHub last answered the search for its pull request."""
    ci: Ci | None = None
    comment: Comment | None = None

    def ci_for(self, work: Work) -> Ci | None:
        return self.ci if self.seen and self.seen.attempts == work.attempts else None

    def weight(self, now: float) -> float:
        """How often it is looked at, beside one whose CI is under way."""
        if self.repository is None or now - self.work.until > HOUR:
            return 1 / 40
        is_fresh = self.push is not None and now - self.push.at < CI_APPEARS_WITHIN
        return 1 if is_fresh or is_pending(self.ci) else 1 / 4


class GitHubWatcher:
    """The tracker calls `ci_of` and `review`, which never wait. `on_ci` is told whose CI has changed."""

    def __init__(
        self, settings: Settings, environ: Mapping[str, str], clock: Callable[[], float], on_ci: Callable[[str], None]
    ) -> None:
        if not settings.github_repo:
            raise UsageError("--github-comment needs --github-repo, which lists the repositories to comment in")
        self._lookup, self._clock = Lookup(Server(settings.github_repo, environ), clock), clock
        self._author, self._budget = Author(self._lookup.api), Budget(clock())
        self._outbound = Outbound(settings.content, settings.allowed_url_hosts) if settings.github_comment else None
        self._watches: dict[str, _Watch] = {}
        self._on_ci = on_ci
        self._busy = threading.Lock()
        self._thread = SenderThread("github", lambda: nullcontext(self))
        self.start, self.stop = self._thread.start, self._thread.stop

    def ci_of(self, log: Snapshot, evidence: Evidence) -> Ci | None:
        """What was last read, unless the session has tried to push since."""
        work, now = Work.of(log, evidence), self._clock()
        watch = self._watches.setdefault(log.session_id, _Watch(log.session_id, work, now))
        watch.work, watch.asked_at = work, now
        if watch.seen != work:
            self._thread.wake()
        return watch.ci_for(work)

    def review(self, transitions: Iterable[Transition]) -> None:
        """Takes a pass's transitions, and forgets the sessions that the tracker has let go."""
        for session_id, report in ((each.session_id, each.report) for each in transitions):
            if report is None:
                self._watches.pop(session_id, None)
            elif watch := self._watches.get(session_id):
                watch.report = report
                if watch.comment:
                    self._thread.wake()

    def flush(self) -> list[str]:
        """Reads CI again and writes every comment at once, for a process that exits. Says what was not delivered."""
        api, last_try_at = self._lookup.api, self._clock() + _FLUSH_RETRIES_FOR
        while (missed := self._flush_once()) and self._clock() < api.resumes_at < last_try_at:
            time.sleep(max(0, api.resumes_at - self._clock()))
        return missed

    def _flush_once(self) -> list[str]:
        with self._busy:
            for watch in list(self._watches.values()):
                self._look(watch, is_due=True)
            for comment, text in list(self._outdated()):
                with self._lookup.attempt(f"comment on {comment.place}"):
                    comment.publish(text, self._clock(), at_once=True)
            missed = [f"the comment on {comment.place}" for comment, _ in self._outdated()]
            unsure = (
                each.repository
                for each in self._watches.copy().values()
                if not each.comment and not each.pull_found_for
            )
            missed += (f"any comment in {repository}" for repository in unsure if repository and self._outbound)
            return [f"{what}. {self._lookup.last_trouble}".strip() for what in missed]

    def step(self) -> float:
        """Makes the looks that are due, and the writes that the budget allows."""
        with self._busy:
            now = self._clock()
            for session_id, watch in self._watches.copy().items():
                if watch.report is None and now - watch.asked_at > MINUTE:  # a worker's stray log is never listed
                    self._watches.pop(session_id, None)
            for watch, due_at in self._schedule(now):
                if now >= due_at or watch.seen != watch.work:
                    self._look(watch, is_due=now >= due_at)
            outdated = sorted(self._outdated(), key=lambda pair: (not pair[0].lacks_news(pair[1]), pair[0].due_at))
            for comment, text in outdated:
                now = self._clock()
                is_due = now >= comment.due_at and not self._lookup.api.is_paused
                if is_due and self._budget.allows(now, is_news=comment.lacks_news(text)):
                    with self._lookup.attempt(f"comment on {comment.place}"):
                        comment.publish(text, now)
        return 0

    def idle_time(self) -> float | None:
        now = self._clock()
        waits = [due_at - now for _, due_at in self._schedule(now)]
        waits += [_RETRY_COMMENTS_EVERY] if any(self._outdated()) else []
        return min(waits, default=None)

    def _schedule(self, now: float) -> list[tuple[_Watch, float]]:
        """Each session with the time of its next look, those at work first."""
        watches = sorted(self._watches.copy().values(), key=lambda watch: -watch.work.until)
        share = _LOOK_EVERY * max(1, sum(watch.weight(now) for watch in watches if watch.repository))
        return [(watch, watch.looked_at + share / watch.weight(now)) for watch in watches]

    def _look(self, watch: _Watch, *, is_due: bool) -> None:
        """Asks git, and GitHub too if the look is due or the session has published something."""
        work, known = watch.work, watch.ci_for(watch.work)
        if is_due:
            watch.looked_at = self._clock()
        try:
            if (repository := self._lookup.repository_of(work.workspace, watch.repository)) != watch.repository:
                watch.repository, watch.pull_found_for = repository, None
                watch.push = watch.pull = watch.ci = watch.comment = None
            if repository:
                # The workspace, or its record of the branch, may be removed as soon as the work is done.
                watch.push = work.find_push() or watch.push
                self._look_for_pull(watch, work, repository, is_due=is_due)
                self._look_at_ci(watch, work, repository, is_due=is_due)
            if is_due and watch.comment:
                with self._lookup.attempt(f"read the comment on {watch.comment.place}"):
                    watch.comment.check()
        finally:
            watch.seen = work
            if watch.ci != known:
                self._on_ci(watch.session_id)

    def _look_for_pull(self, watch: _Watch, work: Work, repository: str, *, is_due: bool) -> None:
        names_head = watch.push is None and work.has_published
        is_outdated = watch.pull_found_for != work.publications or (is_due and (watch.pull is None or names_head))
        if not (is_outdated and (self._outbound or names_head)):
            return
        api, watch.pull_found_for = self._lookup.api, None
        with self._lookup.attempt(f"read the pull requests of {repository}"):
            pull = watch.pull = find_pull(api, repository, work, watch.push) or watch.pull
            if pull and self._outbound:
                comment = Comment(api, self._author, self._budget, repository, pull.number)
                if watch.comment and watch.comment.place != comment.place:
                    watch.comment.remove()
                    watch.comment = None
                watch.comment = watch.comment or comment
            watch.pull_found_for = work.publications

    def _look_at_ci(self, watch: _Watch, work: Work, repository: str, *, is_due: bool) -> None:
        push = watch.push or push_shown_by(watch.pull, work)
        known = watch.ci if watch.ci and push and watch.ci.sha == push.sha else None
        if push and (is_due or not known):
            ci = self._lookup.ci_of(repository, work.workspace, push)
            # A verdict stands through an outage.
            known = known if known and known.state in _SETTLED and self._lookup.api.is_paused else ci
        watch.ci = known

    def _outdated(self) -> Iterator[tuple[Comment, CommentText]]:
        for watch in self._watches.copy().values():
            if watch.comment and watch.report and self._outbound:
                text = comment_text(replace(watch.report, ci=watch.ci), self._outbound)
                if watch.comment.differs_from(text):
                    yield watch.comment, text
