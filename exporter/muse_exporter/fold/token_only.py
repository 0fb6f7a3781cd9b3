"""Folds the log of a child that is not the user's work."""

from muse_exporter.fold.toolbox import Spent, Toolbox
from muse_exporter.model import events
from muse_exporter.model.events import Usage


class TokenOnlyFold:
    """Counts only the tokens of a reminder agent, or of a child that no parent has claimed."""

    def __init__(self, toolbox: Toolbox) -> None:
        self.tokens = Usage()
        self._emit = toolbox.emit

    def apply(self, event: events.Event, alive_at: float) -> None:
        cost = event.cost if isinstance(event, events.ApprovalReviewed) else event
        if isinstance(cost, events.ModelCompleted | events.TokensSpent):
            self.tokens += cost.usage
            self._emit(Spent(cost.model, cost.usage))
