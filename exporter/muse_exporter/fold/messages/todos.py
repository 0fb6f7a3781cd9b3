"""How a todo list bears on the message that ends a turn."""

from enum import Enum, auto


class Todos(Enum):
    """What the todo list says of the work that a message closes."""

    NONE_LEFT = auto()
    LEFT = auto()
    CARRIED = auto()
    """Left by the turn before, which handed over. The agent may have done them without ticking them off."""
