"""Polls the tracker of `serve`, and publishes what it found as one immutable value for the other threads."""

import logging
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from muse_exporter.assess.declared import Job
from muse_exporter.assess.fleet import assess_one
from muse_exporter.assess.subject import Subject
from muse_exporter.model.snapshot import workspace_path
from muse_exporter.model.vocabulary import Problem
from muse_exporter.outputs.github.watcher import GitHubWatcher
from muse_exporter.outputs.notify.notifier import Notifier
from muse_exporter.outputs.prometheus.health import Health
from muse_exporter.probes.git import GitWatcher
from muse_exporter.sessions.tracker import Tracker
from muse_exporter.settings import Settings
from muse_exporter.storage.writable_ledger import WritableLedger

logger = logging.getLogger(__name__)

_MAX_PROBLEMS = 1000
_MAX_LOGGED_AT_ONCE = 20


@dataclass(frozen=True)
class Published:
    """The tracker's findings as of its last pass."""

    is_ready: bool = False
    subjects: tuple[Subject, ...] = ()
    """The exported sessions and jobs."""
    paths: Mapping[str, str] = field(default_factory=dict)
    """Each followed session's log, by its id."""
    jobs: Mapping[str, Job] = field(default_factory=dict)
    """However old."""
    problems: tuple[Problem, ...] = ()
    health: Health = field(default_factory=Health)


class Publisher:
    """Owns the tracker. Only `published` and the store's `find` are for other threads."""

    def __init__(
        self, settings: Settings, ledger: WritableLedger, clock: Callable[[], float], notifier: Notifier | None = None
    ) -> None:
        self._notifier = notifier
        self.published = Published()
        self._git = GitWatcher()
        self.tracker = Tracker(settings, ledger, self._git.observe, clock)
        self.github = (
            GitHubWatcher(settings, os.environ, clock) if settings.github_repo or settings.github_comment else None
        )
        self.tracker.collector.ask_ci = self.github.ci_of if self.github else None
        self._max_sessions, self._ledger, self._clock = settings.max_sessions, ledger, clock
        self._missing_roots: list[str] = []

    def poll(self, *, as_round: bool = False) -> bool:
        """Makes one pass, and returns whether it has read all that there is."""
        is_caught_up, has_changed, was_round = self.tracker.poll(as_round=as_round)
        if was_round:
            self.published = self._with_sessions(self._with_problems(self.published))
            if self.github and (latest := self.tracker.latest_round):
                self.github.review(latest.reports)
            if self._notifier and (latest := self.tracker.latest_round):
                self._notifier.review(latest.reports, latest.unread)
        elif has_changed:
            self.published = self._with_sessions(self.published)
        return is_caught_up

    def close(self) -> None:
        self.tracker.close()
        self._git.close()

    def _with_sessions(self, published: Published) -> Published:
        tracker, roster, subjects = self.tracker, self.tracker.roster, self.tracker.listed()
        if omitted := max(0, len(subjects) - self._max_sessions):
            now = self._clock()
            subjects = sorted(subjects, key=lambda subject: assess_one(subject, now).urgency)[:-omitted]
        health = replace(
            published.health,
            lag_bytes=sum(session.logs.unread for session in roster if not session.logs.is_caught_up),
            sessions={"exported": len(subjects), "omitted": omitted, "dormant": len(roster.dormant)},
            state_writable=self._ledger.is_writable,
        )
        paths = {each.observation.log.session_id: each.logs.path for each in roster if each.observation}
        return Published(tracker.is_ready, tuple(subjects), paths, tracker.jobs, published.problems, health)

    def _with_problems(self, published: Published) -> Published:
        problems, known = tuple(self.tracker.problems()[:_MAX_PROBLEMS]), set(published.problems)
        for problem in [problem for problem in problems if problem not in known][:_MAX_LOGGED_AT_ONCE]:
            logger.warning("%s", problem)
        self._look_for_roots()
        health = replace(published.health, problems=len(problems), visible_evidence=self._visible_evidence())
        return replace(published, problems=problems, health=health)

    def _look_for_roots(self) -> None:
        catalog = self.tracker.roster.store.catalog
        before, self._missing_roots = self._missing_roots, catalog.missing_roots
        for root in catalog.roots:
            if root in self._missing_roots and root not in before:
                logger.warning("%s does not exist yet; waiting for it", root)
            elif root in before and root not in self._missing_roots:
                logger.info("%s has appeared", root)

    def _visible_evidence(self) -> dict[str, bool]:
        logs = (session.observation.log for session in self.tracker.roster if session.observation)
        workspaces = {workspace for log in logs if log.work_open and (workspace := workspace_path(log.workspace))}
        return {
            "store": not self._missing_roots,
            "process": self.tracker.collector.processes.can_see,
            "workspace": not workspaces or any(map(os.path.isdir, workspaces)),
            "git": self._git.available,
        }
