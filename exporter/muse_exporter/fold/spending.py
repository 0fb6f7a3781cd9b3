"""Adds up the tokens of one log, and prices each request as it comes, since a price can go by a request's size."""

from collections.abc import Iterable

from muse_exporter.fold.context import FoldContext
from muse_exporter.model.cost import Cost, Usage
from muse_exporter.model.steps import TokenCost


class Spending:
    """The tokens that one log has spent, and their cost."""

    def __init__(self, context: FoldContext) -> None:
        self.tokens, self.cost = Usage(), Cost()
        self._context = context

    def add(self, model: str | None, usage: Usage, at: float, *, is_one_request: bool = True) -> None:
        """A total of several requests is priced in the lowest tier, as their sizes are not known."""
        if self._context.steps_only:
            return
        cost = self._context.cost_of(model, usage, at, usage.input if is_one_request else 0)
        self.tokens += usage
        self.cost += cost
        self._context.emit(TokenCost(model, usage, cost, at))


def sum_of(spendings: Iterable[Spending], before: tuple[Usage, Cost] | None = None) -> tuple[Usage, Cost]:
    """The tokens and the cost of several logs, added to those `before`."""
    tokens, cost = before or (Usage(), Cost())
    for each in spendings:
        tokens, cost = tokens + each.tokens, cost + each.cost
    return tokens, cost
