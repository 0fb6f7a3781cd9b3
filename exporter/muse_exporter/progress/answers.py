"""The files in which `ask` finds its answers: in a state folder, which the sandbox can read and not write."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from muse_exporter.durations import DAY
from muse_exporter.model.decision import Decision
from muse_exporter.xdg import default_state_dir

if TYPE_CHECKING:
    from muse_exporter.settings import Settings

_KEPT_FOR = 7 * DAY


def answer_folders(settings: "Settings") -> list[Path]:
    """The default state folder's comes first, since `ask` is not told the flags of `serve` or `answer`."""
    return list(dict.fromkeys(map(answer_folder_in, (default_state_dir(), settings.state_dir))))


def answer_folder_in(state_dir: Path) -> Path:
    """With links resolved, so that two processes can tell that they mean the same one."""
    return Path(os.path.realpath(state_dir)) / "answers"


def find_answer(folders: Iterable[Path], question_id: str) -> Decision | None:
    """The answer to a question, if there is one."""
    for folder in folders:
        with suppress(OSError, ValueError, RecursionError):
            return msgspec.json.decode((folder / f"{question_id}.json").read_bytes(), type=Decision)
    return None


def leave_answer(folder: Path, answer: Decision) -> None:
    """Raises `FileExistsError` if the question has one. Answers that are a week old make room."""
    for each in (folder.parent, folder):
        with suppress(FileExistsError):
            each.mkdir(mode=0o700, parents=True)
    for old in folder.glob("*.json"):
        with suppress(FileNotFoundError):
            if old.stat().st_mtime < answer.at - _KEPT_FOR:
                old.unlink()
    draft = folder / f"{os.urandom(8).hex()}.draft.json"
    draft.write_bytes(msgspec.json.encode(answer))
    try:
        os.link(draft, folder / f"{answer.key}.json")
    finally:
        draft.unlink()
