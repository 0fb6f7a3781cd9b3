"""What the fold needs from outside itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from muse_exporter.model.commands import Command, Effect
from muse_exporter.model.events import Usage
from muse_exporter.model.steps import Retry, Step


class Spent(NamedTuple):
    model: str | None
    usage: Usage


Output = Step | Spent | Retry
"""What one record made final: a closed step, tokens, or a retry."""


@dataclass(frozen=True)
class Toolbox:
    agent_name: str
    classify: Callable[[str], Command]
    effect_of_tool: Callable[[str], Effect | None]
    emit: Callable[[Output], None]
