"""Names the session's own changed files to git, in few words, and no file of anyone else's."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from muse_exporter.recovery.workspace.comparison import Ownership
from muse_exporter.views.quoting import command_line

PATHS_FILE = "roll-back.paths"
"""The file of a bundle that lists the session's files where no short pathspecs do."""

_LONGEST_PATHSPECS = 1500


class _Cover(NamedTuple):
    """Files and folders to take, and those inside them to leave."""

    taken: list[str]
    left: list[str]


def short_pathspecs(files: Ownership) -> list[str] | None:
    """Returns the most exact pathspecs that are short enough, or None if there are none.

    Names come first, since a folder would also take in a file that appears there after the advice.
    """
    covers = (
        _Cover(list(files.own), []),
        _Cover(list(_outermost(files.own, files.others)), []),
        _with_exceptions(files),
    )
    spelled = ([*map(literal, taken), *(f":(exclude,literal){path}" for path in left)] for taken, left in covers)
    return next((words for words in spelled if len(command_line(*words)) <= _LONGEST_PATHSPECS), None)


def literal(path: str) -> str:
    """Keeps git from reading a name as a pattern."""
    return f":(literal){path}" if re.search(r"^:|[*?[\\]", path) else path


def _with_exceptions(files: Ownership) -> _Cover:
    """Takes each top folder that holds some of the session's files, but for what others changed in it."""
    tops = {path.partition("/")[0] for path in files.own}
    left = list(_outermost(files.others, files.own))
    if len(command_line(*tops)) > _LONGEST_PATHSPECS // 2:
        return _Cover(["."], left)
    return _Cover(sorted(tops), [path for path in left if path.partition("/")[0] in tops])


def _outermost(paths: Collection[str], avoided: Collection[str]) -> Iterator[str]:
    """Replaces several paths with the highest folder that holds them and none of `avoided`."""
    mixed = {folder for path in avoided for folder in _prefixes(path)}
    groups = defaultdict(list)
    for path in paths:
        groups[next((prefix for prefix in _prefixes(path) if prefix not in mixed), path)].append(path)
    for folder, inside in groups.items():
        yield folder if len(inside) > 1 else inside[0]


def _prefixes(path: str) -> Iterator[str]:
    """Yields `a`, `a/b` and `a/b/c` for `a/b/c`."""
    return (path[: end.start()] for end in re.finditer(r"/|\Z", path))
