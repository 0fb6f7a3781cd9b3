"""All the logs of one session, read in slices so that a large one keeps no other session waiting."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from muse_exporter.fold.agent import AgentFold
from muse_exporter.fold.family import Family
from muse_exporter.fold.snapshot import LogFacts, take_snapshot
from muse_exporter.fold.spending import sum_of
from muse_exporter.model.effects import CallAnswers
from muse_exporter.model.snapshot import Snapshot, workspace_path
from muse_exporter.model.steps import Call
from muse_exporter.model.tools import Action
from muse_exporter.model.vocabulary import Problem
from muse_exporter.probes.output import RunningCommand
from muse_exporter.probes.processes import LoggedCommand
from muse_exporter.sessions.children import Children
from muse_exporter.sessions.followed_log import FollowedLog, Rules
from muse_exporter.storage.read_batch import ReadBatch
from muse_exporter.tail.lines import RewrittenError

SLICE_BYTES = 512 << 10
_HEAD_BYTES = 32 << 10
_FIRST_RECORD_WITHIN = 60.0


class SessionLogs:
    """A main log and its children. If one is rewritten, all are read again from the start, and `rewrites` rises."""

    def __init__(self, path: str, rules: Rules, *, count_tokens: bool = True) -> None:
        self.path = path
        self.rewrites = 0
        self._rules, self._count_tokens = rules, count_tokens
        self._batch: ReadBatch | None = None
        self._start_over()

    def _start_over(self) -> None:
        self.main = FollowedLog(self.path, self._rules, self._open_batch)
        assert isinstance(self.main.fold, AgentFold)
        self.family = Family(self.main.fold)
        self._children = Children(
            self.main.folder, self.family, self._rules, self._open_batch, count_tokens=self._count_tokens
        )
        self.is_caught_up = False

    def _open_batch(self) -> ReadBatch:
        self._batch = self._batch or ReadBatch()
        return self._batch

    def __iter__(self) -> Iterator[FollowedLog]:
        yield self.main
        yield from self._children

    def relevant_agents(self) -> list[tuple[AgentFold, FollowedLog]]:
        """The agents that bear on the session's state, each with its log."""
        return [(agent, self._children.log_of.get(agent, self.main)) for agent in self.family.relevant]

    @property
    def session_id(self) -> str:
        return self.main.log_id

    @property
    def has_real_times(self) -> bool:
        return self.main.reader.has_real_times

    @property
    def priced_model(self) -> str | None:
        """The main agent's model, if it has a price."""
        model = self.family.main.facts.model
        return model if model and self._rules.prices.has_price(model) else None

    @property
    def unread(self) -> int:
        return self.main.unread + self._children.unread

    @property
    def live_paths(self) -> set[str]:
        """Where the next write is to be expected."""
        return {self.path, *self._children.live_paths}

    @property
    def problems(self) -> list[Problem]:
        # A child's folder appears a moment before its log.
        children = (*self._children.quiet.troubled, *self._children.active)
        present = (self.main, *(log for log in children if not isinstance(log.error, FileNotFoundError)))
        problems = [problem for log in present for problem in log.problems]
        if not problems and self._will_stay_without_records():
            return [Problem(self.path, None, "the file holds no whole record")]
        return problems

    def _will_stay_without_records(self) -> bool:
        """Whether the main log has shown no session, and is not a new one whose first line is on its way."""
        lines = self.main.lines
        if self.main.reader.log_id is not None or not self.is_caught_up:
            return False
        is_on_its_way = self.main.folder is not None and lines.unfinished.lstrip()[:1] in (b"", b"{")
        return not is_on_its_way or time.time() - lines.stamp.modified_at > _FIRST_RECORD_WITHIN

    @property
    def unknown_records(self) -> Counter[str]:
        return sum((log.unknown_records for log in self), Counter())

    def poll(self, now: float, limit: int = SLICE_BYTES) -> bool:
        """Reads one slice, and returns whether anything changed."""
        try:
            changed = self.main.poll(limit, now)
            if not self.main.unread:
                changed |= self._children.poll(now, limit)
        except RewrittenError:
            self.rewrites += 1
            self._start_over()  # the marks keep what is read again from counting again
            return True
        except Exception:
            self._batch = None  # it has no marks yet, so it will be found again
            self.rewrites += 1
            self._start_over()
            raise
        self.is_caught_up = not self.main.unread and self._children.is_caught_up
        return changed

    def read_to_end(self, limit: int = SLICE_BYTES) -> None:
        self.poll(time.time(), limit)
        while not self.is_caught_up:
            self.poll(time.time(), limit)

    def read_until(self, is_enough: Callable[[], object]) -> None:
        """Reads the main log until `is_enough` returns something true, or the log ends."""
        while not is_enough() and self.main.poll(_HEAD_BYTES, time.time()) and self.main.unread:
            pass

    def take_batch(self) -> ReadBatch | None:
        """Hands over what the logs have newly yielded since the last call."""
        batch, self._batch = self._batch, None
        return batch

    def snapshot(self, call_answers: CallAnswers) -> Snapshot:
        """Sums up the fold in an immutable value."""
        newest = max((log for _, log in self.relevant_agents()), key=lambda log: log.lines.stamp.changed_at)
        active = (log.fold.spending for log in (self.main, *self._children.active))
        tokens, cost = sum_of(active, self._children.quiet.spent)
        facts = LogFacts(
            session_id=self.session_id,
            opened_at=self.main.reader.first_at or self.main.lines.stamp.modified_at,
            has_real_times=self.has_real_times,
            tokens=tokens,
            cost=cost,
            real=newest.real_time,
        )
        return take_snapshot(self.family, facts, call_answers)

    def running_commands(self) -> list[RunningCommand]:
        """The shell commands that are open work, oldest first, for reading their output."""
        commands = []
        for call, folder, _ in sorted(self._running_calls(), key=lambda running: running[0].began_at or 0):
            runs_tests, runner = (call.command.runs_tests, call.command.runner) if call.command else (False, None)
            is_repeat = any(agent.pace.is_in_loop(call) for agent in self.family.relevant)
            commands.append(RunningCommand(folder, call.call_id, runs_tests, runner, call.task_id, is_repeat))
        return commands

    def logged_commands(self) -> list[LoggedCommand]:
        """The same commands, for finding their processes."""
        own = self.family.main.facts.workspace
        return [
            LoggedCommand.of(call, workspace_path(workspace or own)) for call, _, workspace in self._running_calls()
        ]

    def _running_calls(self) -> list[tuple[Call, Path, str | None]]:
        """Each with its log's folder and workspace."""
        return [
            (each.call, Path(log.folder), agent.facts.workspace)
            for agent, log in self.relevant_agents()
            if log.folder and self.family.is_at_work(agent)
            for each in agent.calls
            if each.call.action is Action.SHELL and each.call.began_at is not None and each.call.is_work
        ]


def fault_in(path: str, error: Exception) -> Problem:
    """Words an unexpected exception as a problem of the log that was being handled."""
    return Problem(path, None, f"a fault in the exporter ({type(error).__name__}); please report it")
