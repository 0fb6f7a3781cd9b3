"""Folds the log of a child that is not the user's work."""

from muse_exporter.fold.context import FoldContext
from muse_exporter.fold.spending import Spending
from muse_exporter.model import events


class TokenOnlyFold:
    """Counts only the tokens of a reminder agent, or of a child that no parent has claimed."""

    def __init__(self, context: FoldContext) -> None:
        self.spending = Spending(context)
        self._model: str | None = None

    def apply(self, event: events.Event, alive_at: float) -> None:
        if isinstance(event, events.WorkspaceDescribed | events.ModelCompleted):
            self._model = event.model or self._model
        cost = event.cost if isinstance(event, events.ApprovalReviewed) else event
        if isinstance(cost, events.ModelCompleted | events.TokensSpent):
            self.spending.add(cost.model or self._model, cost.usage, cost.at)
