"""What the fold needs from outside itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from muse_exporter.model.commands import Command, Effect
from muse_exporter.model.events import Usage
from muse_exporter.model.steps import Retry, Step
from muse_exporter.model.vocabulary import TestCounts


class Spent(NamedTuple):
    model: str | None
    usage: Usage


Output = Step | Spent | Retry
"""What one record made final: a closed step, tokens, or a retry."""


@dataclass(frozen=True)
class Toolbox:
    classify: Callable[[str], Command]
    effect_of_tool: Callable[[str], Effect | None]
    count_saved_output: Callable[[str, str | None, bool], TestCounts | None]
    """Given the logged path of a full-output file, the runner, and whether it ended by itself."""
    emit: Callable[[Output], None]
