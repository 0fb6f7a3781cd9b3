"""The files in which `ask` puts its questions, beside the progress record. The agent can write them.

`ask` holds a lock on its file while it waits, so the question of one that was killed is not open.
"""

import fcntl
import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path

import msgspec

from muse_exporter.errors import UsageError
from muse_exporter.model.check_in import LABELS, CheckIn
from muse_exporter.model.question import Question
from muse_exporter.model.stamp import Stamp
from muse_exporter.model.vocabulary import Problem
from muse_exporter.probes.files import open_regular
from muse_exporter.progress.folder_writes import hide_from_git, lock, replacing
from muse_exporter.progress.places import QUESTIONS_SUFFIX, Place, session_places
from muse_exporter.progress.redaction import redacted_answers

MAX_QUESTION_BYTES = 256 << 10
_MAX_FILES = 50


class _Stored(msgspec.Struct):
    """A question's file."""

    answers: tuple[str, str, str, str]
    answer_folders: tuple[str, ...]
    nonce: str


@contextmanager
def asking(asker: str, workspace: Path, check_in: CheckIn, answer_folders: Sequence[Path]) -> Iterator[str]:
    """Keeps a question open during the block, and yields its id. No answer is accepted after the block."""
    stored = _Stored(redacted_answers(check_in), tuple(map(str, answer_folders)), os.urandom(8).hex())
    if len(data := msgspec.json.encode(stored)) > MAX_QUESTION_BYTES:
        raise UsageError(f"the check-in has {len(data):,} bytes, and may have {MAX_QUESTION_BYTES:,}")
    question_id, causes = _id_of(asker, data), []
    with ExitStack() as stack:
        for place in session_places(workspace):
            try:
                stack.enter_context(_held(place, asker, f"{question_id}.json", data))
                break
            except OSError as error:
                causes.append(f"{place.path}: {error.strerror}")
        else:
            raise UsageError(f"nobody was asked, since the question cannot be written to {'; '.join(causes)}")
        yield question_id


def open_questions(asker: str, places: Sequence[Place], now: float) -> Iterator[Question | Problem]:
    """What one agent is asking, and which of its questions cannot be read."""
    for place in _folders(asker, places):
        for name in _names(place):
            try:
                if question := _read(asker, place, name, now):
                    yield question
            except FileNotFoundError:
                continue
            except (OSError, ValueError, RecursionError) as error:
                cause = error.strerror if isinstance(error, OSError) else error
                yield Problem(str(place.path / name), None, f"question: {cause}")


@contextmanager
def kept_from_closing(asker: str, places: Sequence[Place]) -> Iterator[None]:
    """Holds back an `ask` that is about to give up, so that it gets an answer that is accepted during the block."""
    with ExitStack() as stack:
        for place in _folders(asker, places):
            with suppress(OSError):
                lock(stack.enter_context(place.open()))
        yield


@contextmanager
def _held(parent: Place, asker: str, name: str, data: bytes) -> Iterator[None]:
    parent.path.mkdir(0o700 if parent.private else 0o777, exist_ok=True)
    with parent.open() as folder:
        hide_from_git(folder)
    place = _folder(asker, parent)
    place.path.mkdir(exist_ok=True)
    with place.open() as folder, ExitStack() as stack:
        for other in _names(place):
            with suppress(OSError), open_regular(place.path, other) as left:
                if not _is_held(left.fileno()):
                    os.unlink(other, dir_fd=folder)
        with replacing(folder, name) as file:
            file.write(data)
            stack.callback(os.close, holder := os.dup(file.fileno()))
            fcntl.flock(holder, fcntl.LOCK_EX)
        with suppress(OSError):
            os.utime(folder)  # `serve` watches only the folder above
        try:
            yield
        finally:
            lock(folder)
            with suppress(OSError):
                os.unlink(name, dir_fd=folder)


def _folder(asker: str, parent: Place) -> Place:
    return parent._replace(folder=f"{parent.folder}/{asker}{QUESTIONS_SUFFIX}")


def _folders(asker: str, parents: Sequence[Place]) -> list[Place]:
    """Those that exist. This runs for each session at each review, and seldom finds one."""
    name = asker + QUESTIONS_SUFFIX
    return [_folder(asker, each) for each in parents if os.path.lexists(f"{each.root}/{each.folder}/{name}")]


def _names(place: Place) -> list[str]:
    with suppress(OSError), place.open() as folder, os.scandir(folder) as entries:
        return [entry.name for entry in islice(entries, _MAX_FILES) if entry.name.endswith(".json")]
    return []


def _read(asker: str, place: Place, name: str, now: float) -> Question | None:
    with open_regular(place.root, f"{place.folder}/{name}") as file:
        if not _is_held(file.fileno()):
            return None
        data, asked_at = file.read(MAX_QUESTION_BYTES), Stamp.of(os.fstat(file.fileno())).written_at(now)
    stored = msgspec.json.decode(data, type=_Stored)
    if name != f"{(question_id := _id_of(asker, data))}.json":
        raise ValueError("it was changed after it was asked, so it cannot be answered")
    message = "\n".join(f"{label}: {text}" for label, text in zip(LABELS, stored.answers, strict=True))
    return Question(question_id, asker, asked_at, CheckIn(*stored.answers, message=message), stored.answer_folders)


def _is_held(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False


def _id_of(asker: str, data: bytes) -> str:
    return hashlib.blake2b(asker.encode() + data, digest_size=12).hexdigest()
