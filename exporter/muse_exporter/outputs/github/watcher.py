"""Follows the sessions' CI and keeps their comments, from a thread of its own, so that GitHub delays nothing else."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace

from muse_exporter.durations import HOUR, MINUTE
from muse_exporter.errors import UsageError
from muse_exporter.model.ci import Ci, CiState, is_pending
from muse_exporter.model.evidence import Evidence
from muse_exporter.model.report import SessionReport
from muse_exporter.model.snapshot import Snapshot
from muse_exporter.outputs.delivery.thread import SenderThread
from muse_exporter.outputs.github.comments import Author, Budget, Comment
from muse_exporter.outputs.github.lookup import CI_APPEARS_WITHIN, Lookup, push_shown_by
from muse_exporter.outputs.github.pulls import Pull
from muse_exporter.outputs.github.server import Server
from muse_exporter.outputs.github.work import Work
from muse_exporter.probes.git.origin import Push
from muse_exporter.settings import Settings
from muse_exporter.views.comment import CommentText, comment_text
from muse_exporter.views.outbound import Outbound

_LOOK_EVERY = 15.0
"""All sessions together get one look at GitHub in this time, shared out by `_Watch.weight`."""
_COMPARE_COMMENTS_EVERY = 2.0
_SETTLED = (CiState.PASSING, CiState.FAILING)


@dataclass
class _Watch:
    """One session. The tracker's thread sets the first three fields, and the watcher's the rest."""

    work: Work
    asked_at: float
    report: SessionReport | None = None
    seen: Work | None = None
    """The work that the fields below were found for."""
    looked_at: float = -math.inf
    repository: str | None = None
    push: Push | None = None
    pull: Pull | None = None
    ci: Ci | None = None
    comment: Comment | None = None

    def weight(self, now: float) -> float:
        """How often it is looked at, beside one whose CI is under way."""
        if self.repository is None or now - self.work.until > HOUR:
            return 1 / 40
        is_fresh = self.push is not None and now - self.push.at < CI_APPEARS_WITHIN
        return 1 if is_fresh or is_pending(self.ci) else 1 / 4


class GitHubWatcher:
    """The tracker calls `ci_of` and `review`, which never wait."""

    def __init__(self, settings: Settings, environ: Mapping[str, str], clock: Callable[[], float]) -> None:
        if not settings.github_repo:
            raise UsageError("--github-comment needs --github-repo, which lists the repositories to comment in")
        self._lookup, self._clock = Lookup(Server(settings.github_repo, environ), clock), clock
        self._author, self._budget = Author(self._lookup.api), Budget(clock())
        self._outbound = Outbound(settings.content, settings.allowed_url_hosts) if settings.github_comment else None
        self._watches: dict[str, _Watch] = {}
        self._busy = threading.Lock()
        self._thread = SenderThread("github", lambda: nullcontext(self))
        self.start, self.stop = self._thread.start, self._thread.stop

    def ci_of(self, log: Snapshot, evidence: Evidence) -> Ci | None:
        """What was last read, unless the session has tried to push since."""
        work, now = Work.of(log, evidence), self._clock()
        watch = self._watches.get(log.session_id) or self._watches.setdefault(log.session_id, _Watch(work, now))
        watch.work, watch.asked_at = work, now
        if (seen := watch.seen) != work:
            self._thread.wake()
        return watch.ci if seen and seen.attempts == work.attempts else None

    def review(self, reports: Iterable[SessionReport]) -> None:
        """Takes the reports of a round, and forgets the sessions that the tracker has let go."""
        now = self._clock()
        self._watches = {name: watch for name, watch in self._watches.items() if now - watch.asked_at < MINUTE}
        for report in reports:
            if watch := self._watches.get(report.session_id):
                watch.report = report

    def flush(self) -> list[str]:
        """Reads CI again and writes every comment at once, for a process that exits. Says what was not delivered."""
        with self._busy:
            self._lookup.last_trouble = ""
            for watch in list(self._watches.values()):
                self._look(watch, is_due=True)
            for comment, text in list(self._outdated()):
                with self._lookup.attempt(f"comment on {comment.place}"):
                    comment.publish(text, self._clock(), at_once=True)
            missed = [f"the comment on {comment.place}" for comment, _ in self._outdated()]
            if self._outbound and (trouble := self._lookup.last_trouble):
                unplaced = (each.repository for each in self._watches.values() if each.repository and not each.comment)
                missed += (f"a comment in {repository}" for repository in unplaced)
                return [f"{what}. {trouble}" for what in missed]
            return missed

    def step(self) -> float:
        """Makes the looks that are due, and the writes that the budget allows."""
        with self._busy:
            now = self._clock()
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
        waits = (_COMPARE_COMMENTS_EVERY if watch.comment else due_at - now for watch, due_at in self._schedule(now))
        return min(waits, default=None)

    def write_down(self) -> None:
        """Nothing is stored."""

    def _schedule(self, now: float) -> list[tuple[_Watch, float]]:
        """Each session with the time of its next look, those at work first."""
        watches = sorted(self._watches.copy().values(), key=lambda watch: -watch.work.until)
        share = _LOOK_EVERY * max(1, sum(watch.weight(now) for watch in watches if watch.repository))
        return [(watch, min(watch.looked_at, now) + share / watch.weight(now)) for watch in watches]

    def _look(self, watch: _Watch, *, is_due: bool) -> None:
        """Asks git, and GitHub too if the look is due or the session has published something."""
        work, seen, lookup = watch.work, watch.seen, self._lookup
        if is_due:
            watch.looked_at = self._clock()
        # A workspace may be removed as soon as its work is done.
        watch.repository = lookup.repository_of(work.workspace) or (watch.repository if work.is_removed else None)
        if repository := watch.repository:
            push = work.find_push() or (watch.push if work.is_removed else None)
            has_moved = seen is None or seen.publications != work.publications
            needs_pull = self._outbound is not None or (push is None and work.has_published)
            if needs_pull and (has_moved or (is_due and (watch.pull is None or push is None))):
                self._take_pull(watch, repository, lookup.pull_of(repository, work, push))
            watch.push = push = push or push_shown_by(watch.pull, work)
            known = watch.ci if watch.ci and push and watch.ci.sha == push.sha else None
            if push and (is_due or not known):
                ci = lookup.ci_of(repository, work.workspace, push)
                # A verdict stands through an outage.
                known = known if known and known.state in _SETTLED and lookup.api.is_paused else ci
            watch.ci = known
            if is_due and watch.comment:
                with lookup.attempt(f"read the comment on {watch.comment.place}"):
                    watch.comment.check()
        else:
            watch.push = watch.pull = watch.ci = watch.comment = None
        watch.seen = work

    def _take_pull(self, watch: _Watch, repository: str, pull: Pull | None) -> None:
        """Moves the comment, if the session has gone on to another pull request."""
        watch.pull = pull or watch.pull
        if pull and self._outbound:
            old, new = watch.comment, Comment(self._lookup.api, self._author, self._budget, repository, pull.number)
            if old is None or old.place != new.place:
                watch.comment = new
            if old and old.place != new.place:
                with self._lookup.attempt(f"remove the comment on {old.place}"):
                    old.remove()

    def _outdated(self) -> Iterator[tuple[Comment, CommentText]]:
        for watch in self._watches.copy().values():
            if watch.comment and watch.report and self._outbound:
                text = comment_text(replace(watch.report, ci=watch.ci), self._outbound)
                if watch.comment.differs_from(text):
                    yield watch.comment, text
