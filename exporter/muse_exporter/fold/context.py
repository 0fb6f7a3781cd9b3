"""What the fold needs from outside itself."""

from collections.abc import Callable
from dataclasses import dataclass

from muse_exporter.model.commands import Command, Effect
from muse_exporter.model.steps import FoldOutput


@dataclass(frozen=True)
class FoldContext:
    """The agent's name, pure functions that say what a call does, and where final steps go."""

    agent_name: str
    classify: Callable[[str], Command]
    effect_of_tool: Callable[[str], Effect | None]
    emit: Callable[[FoldOutput], None]
