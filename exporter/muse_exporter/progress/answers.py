"""The files in which `ask` finds its answers: in a state folder, which the sandbox can read and not write."""

import os
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from muse_exporter.durations import DAY
from muse_exporter.model.decision import Decision
from muse_exporter.settings.model import Settings, default_state_dir

_KEPT_FOR = 7 * DAY


def answer_folders(settings: Settings) -> list[Path]:
    """The default state folder's comes first, since `ask` is not told the flags of `serve` or `answer`."""
    folders = (Path(os.path.realpath(each)) / "answers" for each in (default_state_dir(), settings.state_dir))
    return list(dict.fromkeys(folders))


def find_answer(folders: Iterable[Path], question_id: str) -> Decision | None:
    """The answer to a question, if there is one."""
    for folder in folders:
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode((folder / f"{question_id}.json").read_bytes(), type=Decision)
    return None


def leave_answer(folder: Path, answer: Decision) -> None:
    """Raises `FileExistsError` if the question has one. Answers that are a week old make room."""
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(exist_ok=True)
    for old in folder.glob("*.json"):
        with suppress(FileNotFoundError):
            if old.stat().st_mtime < answer.at - _KEPT_FOR:
                old.unlink()
    with tempfile.NamedTemporaryFile(dir=folder, buffering=0) as draft:
        draft.write(msgspec.json.encode(answer))
        os.link(draft.name, folder / f"{answer.key}.json")
