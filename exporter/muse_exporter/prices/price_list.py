"""Prices one request, from the user's own rates or else the listed ones."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import lru_cache

from muse_exporter.model.cost import DIGITS, Cost, Usage
from muse_exporter.prices.table import Tariff, listed_tariffs
from muse_exporter.settings import Rates

_MILLION = 1e6
_LONGEST_NAME = 200


class PriceList:
    """The listed prices, with the user's own by a model's name or a glob in front of them."""

    def __init__(self, own: Mapping[str, Rates]) -> None:
        self._own = own
        self._tariffs = lru_cache(maxsize=256)(self._look_up)

    def cost_of(self, model: str | None, usage: Usage, at: float, request_size: int) -> Cost:
        """What tokens cost at the time `at`, in the tier for requests of `request_size` input tokens."""
        if not usage.input and not usage.output:
            return Cost()
        name = (model or "unknown")[:_LONGEST_NAME]
        for tariff in reversed(self._tariffs(name)):
            if tariff.holds(request_size, at):
                return Cost(_dollars(usage, tariff.rates))
        return Cost(unpriced=frozenset({name}))

    def has_price(self, model: str) -> bool:
        return bool(self._tariffs(model[:_LONGEST_NAME]))

    def _look_up(self, model: str) -> tuple[Tariff, ...]:
        matching = (rates for pattern, rates in self._own.items() if fnmatchcase(model, pattern))
        rates = self._own.get(model) or next(matching, None)
        return (Tariff(rates),) if rates else listed_tariffs(model)


def _dollars(usage: Usage, rates: Rates) -> float:
    cache_write = min(usage.cache_write, usage.input - usage.cache_read)
    parts = (
        (usage.input - usage.cache_read - cache_write, rates.input),
        (usage.cache_read, rates.input if rates.cache_read is None else rates.cache_read),
        (cache_write, rates.input if rates.cache_write is None else rates.cache_write),
        (usage.output, rates.output),
    )
    return round(sum(tokens * rate for tokens, rate in parts) / _MILLION, DIGITS)
