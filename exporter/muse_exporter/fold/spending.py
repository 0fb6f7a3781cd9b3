"""Adds up the tokens of one log, and prices each request as it comes, since a price can go by a request's size."""

from muse_exporter.fold.context import FoldContext
from muse_exporter.model.cost import Cost
from muse_exporter.model.events import Usage
from muse_exporter.model.steps import TokenCost


class Spending:
    """The tokens that one log has spent, and their cost."""

    def __init__(self, context: FoldContext) -> None:
        self.tokens, self.cost = Usage(), Cost()
        self._context = context

    def add(self, model: str | None, usage: Usage, at: float, *, is_one_request: bool = True) -> None:
        """A total of several requests is priced in the lowest tier, as their sizes are not known."""
        cost = self._context.cost_of(model, usage, at, usage.input if is_one_request else 0)
        self.tokens += usage
        self.cost += cost
        self._context.emit(TokenCost(model, usage, cost, at))
