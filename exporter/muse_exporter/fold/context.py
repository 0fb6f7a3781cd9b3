"""What the fold needs from outside itself."""

from collections.abc import Callable, Container
from dataclasses import dataclass

from muse_exporter.model.commands import Command, Effect
from muse_exporter.model.cost import Cost, Usage
from muse_exporter.model.steps import FoldOutput


@dataclass(frozen=True)
class FoldContext:
    """The agent's name, pure functions that say what a call does and what tokens cost, and where final steps go."""

    agent_name: str
    classify: Callable[[str], Command]
    effect_of_tool: Callable[[str], Effect | None]
    cost_of: Callable[[str | None, Usage, float, int], Cost]
    """Given the model, the tokens, the time, and the input tokens of one request."""
    emit: Callable[[FoldOutput], None]
    steps_only: bool = False
    """No snapshot will be taken, so what only a snapshot needs is not worked out."""
    servers: Container[str | None] = ()
    """The task ids of commands that were found to be servers by something other than the log."""
