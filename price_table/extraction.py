"""Extracts the token rates of the models that genai-prices can tell by their name alone."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, time
from decimal import Decimal
from typing import Any

import msgspec
from genai_prices import types
from genai_prices.data import providers

from muse_exporter.prices.table import Model, Tariff
from muse_exporter.settings import Rates

_DAY = 24 * 3600


def render() -> bytes:
    """The table as JSON, with a line for each model so that a change of price reads well in a diff."""
    blocks = []
    for provider in providers:
        if provider.model_match is not None:
            models = b",\n".join(msgspec.json.encode(model) for model in _models(provider))
            pattern = msgspec.json.encode(_pattern(provider.model_match))
            blocks.append(b'{"pattern":%s,"models":[\n%s\n]}' % (pattern, models))
    return b"[\n%s\n]\n" % b",\n".join(blocks)


def _models(provider: types.Provider) -> Iterator[Model]:
    by_id = {each.id: each for each in providers}
    for source in (provider, *(by_id[name] for name in provider.fallback_model_providers or ())):
        for model in source.models:
            yield Model(_pattern(model.match), tuple(_tariffs(model)))


def _pattern(clause: types.MatchLogic) -> str:
    """A regular expression to search a lower-case name with."""
    match clause:
        case types.ClauseEquals(equals=text):
            return f"^{re.escape(text.lower())}$"
        case types.ClauseStartsWith(starts_with=text):
            return f"^{re.escape(text.lower())}"
        case types.ClauseEndsWith(ends_with=text):
            return f"{re.escape(text.lower())}$"
        case types.ClauseContains(contains=text):
            return re.escape(text.lower())
        case types.ClauseRegex(regex=regex):
            return regex
        case types.ClauseOr(or_=clauses):
            return "|".join(map(_pattern, clauses))
        case types.ClauseAnd(and_=clauses):
            return "^" + "".join(f"(?=.*(?:{_pattern(each)}))" for each in clauses)


def _tariffs(model: types.ModelInfo) -> Iterator[Tariff]:
    periods = model.prices if isinstance(model.prices, list) else [types.ConditionalPrice(prices=model.prices)]
    for period in periods:
        prices = period.prices
        if prices.input_mtok is None or prices.output_mtok is None:
            continue  # it is no chat model, or is not billed by the token
        listed = (prices.input_mtok, prices.output_mtok, prices.cache_read_mtok, prices.cache_write_mtok)
        starts = {tier.start for price in listed if isinstance(price, types.TieredPrices) for tier in price.tiers}
        for above in sorted({-1, *starts}):
            rates: list[Any] = [None if price is None else _rate(price, above) for price in listed]
            yield Tariff(Rates(*rates), above, **_when(period))


def _rate(price: Decimal | types.TieredPrices, above: int) -> float:
    if isinstance(price, types.TieredPrices):
        price = next((tier.price for tier in reversed(price.tiers) if tier.start <= above), price.base)
    return float(price)


def _when(period: types.ConditionalPrice) -> dict[str, Any]:
    match period.constraint:
        case types.StartDateConstraint(start_date=day):
            return {"since": datetime.combine(day, time(), UTC).timestamp()}
        case types.TimeOfDateConstraint(start_time=start, end_time=end):
            return {"pause": (_utc_seconds(end), (_utc_seconds(start) - _utc_seconds(end)) % _DAY)}
    return {}


def _utc_seconds(moment: time) -> int:
    return int(datetime.combine(datetime.fromtimestamp(0, UTC), moment, moment.tzinfo or UTC).timestamp()) % _DAY
