"""One log, followed from its bytes through its events to its fold."""

import logging
from collections import Counter
from collections.abc import Callable, Container, Mapping
from functools import partial
from typing import NamedTuple

from muse_exporter.agents.watched import AGENT
from muse_exporter.fold.agent import AgentFold
from muse_exporter.fold.context import FoldContext
from muse_exporter.fold.family import CLOCK_SLACK
from muse_exporter.fold.token_only import TokenOnlyFold
from muse_exporter.model.events import Event
from muse_exporter.model.steps import FoldOutput, TokenCost, Worker
from muse_exporter.model.vocabulary import Problem
from muse_exporter.prices import PriceList
from muse_exporter.sessions.saved_output import folding_with_saved_output
from muse_exporter.settings import CommandPatterns, Rates
from muse_exporter.shell.classifier import Classifier
from muse_exporter.shell.effects import effect_of_tool
from muse_exporter.storage.read_batch import ReadBatch, ResumePoint
from muse_exporter.storage.records import Mark
from muse_exporter.tail.catalog import folder_of, name_of
from muse_exporter.tail.lines import MAX_LINE_BYTES, LineFollower

logger = logging.getLogger(__name__)

MAX_LISTED_PROBLEMS = 100
_MAX_UNKNOWN_TYPES = 100
_TOKENS_ONLY = "/tokens"
_WORKER = "/worker"


class Rules(NamedTuple):
    """How to read logs; shared by all of them."""

    classifier: Classifier
    patterns: CommandPatterns
    prices: PriceList
    resume_point: ResumePoint
    watch: Callable[[AgentFold, Event], None] | None = None
    """Is shown each agent just before each of its events."""
    note_output: Callable[[FoldOutput], None] | None = None
    """Is shown all that the fold yields, whether or not it is new."""
    steps_only: bool = False
    """For a reader that takes no snapshot and counts no cost, and is the faster for it."""
    servers: Container[str | None] = ()
    """The task ids of the servers that earlier looks have found."""

    @classmethod
    def of(cls, patterns: CommandPatterns, resume_point: ResumePoint, prices: Mapping[str, Rates]) -> "Rules":
        return cls(Classifier(patterns), patterns, PriceList(prices), resume_point)


class FollowedLog:
    """Folds every record of a log, and adds to the open `batch` only what lies past the log's mark."""

    def __init__(
        self,
        path: str,
        rules: Rules,
        batch: Callable[[], ReadBatch],
        *,
        worker: Worker | None = None,
        tokens_only: bool = False,
    ) -> None:
        self.path, self.folder = path, folder_of(path)
        self.lines = LineFollower(path)
        self.error: OSError | None = None
        self.unknown_records: Counter[str] = Counter()
        effects = partial(effect_of_tool, patterns=rules.patterns)
        classify, cost_of = rules.classifier.classify, rules.prices.cost_of
        context = FoldContext(AGENT.name, classify, effects, cost_of, self._emit, rules.steps_only, rules.servers)
        self.fold = TokenOnlyFold(context) if tokens_only else AgentFold(context, worker)
        if isinstance(self.fold, AgentFold):
            self.reader = AGENT.new_reader(folding_with_saved_output(self.fold, self.folder, rules.watch), self)
        else:
            self.reader = AGENT.new_reader(self.fold.apply, self)
        self._resume_point, self._batch, self._note_output = rules.resume_point, batch, rules.note_output
        self._line = 0
        self._listed: list[Problem] = []
        self._unlisted = 0
        self._mark: Mark | None = None
        self._tokens_mark: Mark | None = None
        self._has_looked_for_marks = False
        self._is_new = False

    @property
    def log_id(self) -> str:
        return self.reader.log_id or name_of(self.path)

    @property
    def unread(self) -> int:
        return 0 if self.error else self.lines.unread

    @property
    def has_mark(self) -> bool:
        return self._mark is not None

    @property
    def is_unreadable(self) -> bool:
        """Whether it has yielded nothing but problems, and so shows no session."""
        return self.reader.log_id is None and bool(self.problems)

    @property
    def problems(self) -> list[Problem]:
        more = [Problem(self.path, None, f"{self._unlisted} more unreadable lines")] if self._unlisted else []
        failed = [Problem(self.path, None, f"cannot read the file: {self.error.strerror}")] if self.error else []
        flaws = [] if self.unread else [Problem(self.path, None, flaw) for flaw in self.reader.flaws]
        return [*self._listed, *more, *failed, *flaws]

    def has_news(self) -> bool:
        """Whether a poll may change anything."""
        try:
            return self.lines.has_news() or self.error is not None
        except OSError:
            return self.error is None

    def poll(self, limit: int, now: float) -> bool:
        """Reads up to `limit` bytes, and returns whether anything changed."""
        changed = self._read(limit)
        if isinstance(self.fold, AgentFold) and self.fold.heartbeat_at > now + CLOCK_SLACK:
            self.fold.heartbeat_at, changed = now, True  # the clock stepped back, and silence must still be noticed
        return changed

    def _read(self, limit: int) -> bool:
        try:
            if self.error is None and not self.lines.has_news():
                return False
            lines = self.lines.read(limit)
        except OSError as error:
            is_first, self.error = self.error is None, error
            self._batch().read_errors += is_first and not isinstance(error, FileNotFoundError)
            return is_first
        self.error = None
        self._fold(lines)
        if not self.lines.unread and self.reader.is_whole(last := self.lines.unfinished):
            self.lines.drop_unfinished()
            self._fold([last])
            self._line -= 1  # its newline, if one comes, ends this same line
        self._correct_heartbeat()
        if self._is_past_the_mark():
            self._advance_mark()
        return True

    def mark_as_history(self) -> None:
        """Marks a log that is all history at its end, so that what follows is new even if the clock steps back."""
        if not self._is_past_the_mark() and self._mark is None and self.reader.log_id is not None:
            self._mark = self._batch().marks[self._mark_key] = self._position

    def real_time(self, at: float) -> float:
        """A logged time, or the file's if the log claims a time well after its last write.

        A file's clock lags by a tick. Without slack, the newest record's time would change at the next write.
        """
        stamp = self.lines.stamp
        return at if at <= stamp.changed_at + CLOCK_SLACK else stamp.modified_at

    def _fold(self, lines: list[bytes | None]) -> None:
        self.reader.file_time, read = self.lines.stamp.modified_at, self.reader.read
        for line in lines:
            self._line += 1
            if line is None:
                self.bad_line("too_long", f"the line is longer than {MAX_LINE_BYTES >> 20} MiB")
                continue
            try:
                read(line)
            except Exception as error:  # one record that trips the fold must not cost the rest of the log
                logger.debug("Cannot fold %s:%d", self.path, self._line, exc_info=True)
                self.bad_line("malformed", f"a fault in the exporter ({type(error).__name__}); please report it")

    def _correct_heartbeat(self) -> None:
        if isinstance(self.fold, AgentFold):
            self.fold.alive_at = self.reader.alive_at
            self.fold.heartbeat_at = self.real_time(self.fold.heartbeat_at)
            if self.reader.ends_with_marker and not self.lines.unread:
                self.fold.output_seen(self.lines.stamp.modified_at)

    # What the reader and the fold report

    def unknown_record(self, record_type: str) -> None:
        has_room = record_type in self.unknown_records or len(self.unknown_records) < _MAX_UNKNOWN_TYPES
        record_type = record_type if has_room else "other"
        self.unknown_records[record_type] += 1
        if self._is_past_the_mark() and self._line > self._lines_read_for_tokens:
            self._batch().unknown_records[record_type] += 1

    def bad_line(self, cause: str, message: str) -> None:
        if len(self._listed) < MAX_LISTED_PROBLEMS:
            self._listed.append(Problem(self.path, self._line, message))
        else:
            self._unlisted += 1
        if self._is_past_the_mark() or (self._mark is not None and self._line > self._mark.line):
            if self._line > self._lines_read_for_tokens:
                self._batch().bad_lines[cause] += 1
            self._advance_mark()

    def _emit(self, output: FoldOutput) -> None:
        if self._note_output:
            self._note_output(output)
        if not (self._is_new or self._is_past_the_mark()):
            return
        if self._tokens_mark is None or not isinstance(output, TokenCost) or self._is_past(self._tokens_mark):
            self._batch().outputs.append(output)

    # The mark

    @property
    def _mark_key(self) -> str:
        # A child that was first read for its tokens alone still owes its spans once a parent claims it.
        if isinstance(self.fold, TokenOnlyFold):
            return self.log_id + _TOKENS_ONLY
        # Muse 1.2.1 writes a second log under a worker's id, with numbers of its own.
        return self.log_id + _WORKER if self.fold.worker else self.log_id

    @property
    def _lines_read_for_tokens(self) -> int:
        """How many lines were counted before a parent claimed this log as a worker's."""
        return self._tokens_mark.line if self._tokens_mark else 0

    @property
    def _position(self) -> Mark:
        return Mark(self.reader.sequence, self.reader.newest_at, self._line)

    def _is_past(self, mark: Mark) -> bool:
        # The time catches a log that was cut back and reuses its numbers.
        return self.reader.sequence > mark.sequence or self.reader.newest_at > mark.recorded_at

    def _is_past_the_mark(self) -> bool:
        """Whether the records being read are new. What is old is a prefix of the log, so it stays true."""
        if self._is_new:
            return True
        if not self._has_looked_for_marks and self.reader.log_id is not None:
            self._mark = self._resume_point.mark_of(self._mark_key)
            if isinstance(self.fold, AgentFold) and self.fold.worker is not None:
                self._tokens_mark = self._resume_point.mark_of(self.log_id + _TOKENS_ONLY)
            self._has_looked_for_marks = True
        if self._mark is not None:
            self._is_new = self._is_past(self._mark)
        elif self.reader.log_id is not None:
            written_at = self.real_time(self.reader.newest_at or self.reader.file_time)
            self._is_new = written_at >= self._resume_point.first_start
        return self._is_new

    def _advance_mark(self) -> None:
        batch, before = self._batch(), self._mark or Mark(0, 0.0, 0)
        sequence, recorded_at, line = self._position
        batch.records += max(0, line - max(before.line, self._lines_read_for_tokens))
        self._mark = Mark(max(sequence, before.sequence), max(recorded_at, before.recorded_at), line)
        batch.marks[self._mark_key] = self._mark
