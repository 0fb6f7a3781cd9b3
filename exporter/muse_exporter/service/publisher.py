"""Polls the tracker of `serve`, and publishes what it found to the outputs and to other threads."""

import heapq
import logging
import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace

from muse_exporter.assess.declared import Job
from muse_exporter.assess.subject import Subject
from muse_exporter.model.snapshot import workspace_path
from muse_exporter.model.vocabulary import Problem
from muse_exporter.outputs.github.watcher import GitHubWatcher
from muse_exporter.outputs.notify.notifier import Notifier
from muse_exporter.outputs.prometheus.health import Health
from muse_exporter.probes.git import GitWatcher
from muse_exporter.sessions.live_tracker import LiveTracker
from muse_exporter.settings import Settings
from muse_exporter.storage.writable_ledger import WritableLedger

logger = logging.getLogger(__name__)

_MAX_PROBLEMS = 1000
_MAX_LOGGED_AT_ONCE = 20


@dataclass(frozen=True)
class Published:
    """The tracker's findings as of its last pass."""

    subjects: tuple[Subject, ...] = ()
    """The exported sessions and jobs."""
    paths: Mapping[str, str] = field(default_factory=dict)
    """Each exported session's log, by its id."""
    jobs: Mapping[str, Job] = field(default_factory=dict)
    """However old."""
    problems: tuple[Problem, ...] = ()
    health: Health = field(default_factory=Health)


class Publisher:
    """Owns the tracker. Only `published`, `is_ready` and the store's `find` are for other threads."""

    def __init__(
        self, settings: Settings, ledger: WritableLedger, clock: Callable[[], float], notifier: Notifier | None = None
    ) -> None:
        self._notifier = notifier
        self._git = GitWatcher()
        self.tracker = LiveTracker(settings, ledger, self._git.observe, clock)
        follows_github = settings.github_repo or settings.github_comment
        self.github = GitHubWatcher(settings, os.environ, clock, self.tracker.wake) if follows_github else None
        self.tracker.collector.ask_ci = self.github.ci_of if self.github else None
        if notifier:
            notifier.outbox.on_amended = self.tracker.wake
        self.is_ready = False
        self._max_sessions, self._ledger = settings.max_sessions, ledger
        self._missing_roots: list[str] = []
        self._problems: tuple[Problem, ...] = ()
        self._health = Health()
        self._passes = 0
        self._published = 0, Published()

    @property
    def published(self) -> Published:
        """It is put together by the thread that asks, so that a pass does no work for the sessions at rest."""
        if self._published[0] != (passes := self._passes):
            self._published = passes, self._put_together()
        return self._published[1]

    def poll(self, *, as_round: bool = False) -> bool:
        """Makes one pass, and returns whether it has done all that is due."""
        tracker = self.tracker
        is_caught_up, was_round, transitions = tracker.poll(as_round=as_round)
        if was_round:
            self._list_problems()
            self._look_for_roots()
        self._health = Health(
            lag_bytes=sum(session.logs.unread for session in tracker.behind) if tracker.is_ready else 0,
            visible_evidence=self._visible_evidence() if was_round else self._health.visible_evidence,
            sessions={"dormant": max(0, len(tracker.roster.dormant) - len(tracker.attention.resting))},
            problems=len(self._problems),
            state_writable=self._ledger.is_writable,
        )
        self._passes += 1
        self.is_ready = tracker.is_ready
        if self.github:
            self.github.review(transitions)
        if self._notifier and self.is_ready and (transitions or was_round):
            self._notifier.review(transitions, tracker.unread)
        return is_caught_up

    def close(self) -> None:
        self.tracker.close()
        self._git.close()

    def _put_together(self) -> Published:
        subjects, urgencies = self.tracker.listing.subjects.copy(), self.tracker.listing.urgencies.copy()
        exported: Collection[str] = subjects
        if omitted := max(0, len(subjects) - self._max_sessions):
            judged = filter(subjects.__contains__, urgencies)
            exported = heapq.nsmallest(self._max_sessions, judged, key=urgencies.__getitem__)
        counts = {"exported": len(subjects) - omitted, "omitted": omitted, **self._health.sessions}
        health = replace(self._health, sessions=counts)
        paths = {name: session.logs.path for name in exported if (session := self.tracker.roster.find(name))}
        shown = tuple(subjects[name] for name in exported)
        return Published(shown, paths, self.tracker.jobs.copy(), self._problems, health)

    def _list_problems(self) -> None:
        if (problems := tuple(self.tracker.problems(_MAX_PROBLEMS))) != self._problems:
            known, self._problems = set(self._problems), problems
            for problem in [problem for problem in problems if problem not in known][:_MAX_LOGGED_AT_ONCE]:
                logger.warning("%s", problem)

    def _look_for_roots(self) -> None:
        catalog = self.tracker.roster.store.catalog
        before, self._missing_roots = self._missing_roots, catalog.missing_roots
        for root in catalog.roots:
            if root in self._missing_roots and root not in before:
                logger.warning("%s does not exist yet; waiting for it", root)
            elif root in before and root not in self._missing_roots:
                logger.info("%s has appeared", root)

    def _visible_evidence(self) -> dict[str, bool]:
        logs = (session.observation.log for session in self.tracker.attention.attended if session.observation)
        workspaces = {workspace for log in logs if log.work_open and (workspace := workspace_path(log.workspace))}
        return {
            "store": not self._missing_roots,
            "process": self.tracker.collector.processes.can_see,
            "workspace": not workspaces or any(map(os.path.isdir, workspaces)),
            "git": self._git.available,
        }
