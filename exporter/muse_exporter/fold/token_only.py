"""Folds the log of a child that is not the user's work."""

from muse_exporter.fold.context import FoldContext
from muse_exporter.model import events
from muse_exporter.model.events import Usage
from muse_exporter.model.steps import TokenCost


class TokenOnlyFold:
    """Counts only the tokens of a reminder agent, or of a child that no parent has claimed."""

    def __init__(self, context: FoldContext) -> None:
        self.tokens = Usage()
        self._emit = context.emit

    def apply(self, event: events.Event, alive_at: float) -> None:
        cost = event.cost if isinstance(event, events.ApprovalReviewed) else event
        if isinstance(cost, events.ModelCompleted | events.TokensSpent):
            self.tokens += cost.usage
            self._emit(TokenCost(cost.model, cost.usage))
