"""The extracted table prices a request as genai-prices does."""

import random
from datetime import UTC, datetime, timedelta

import genai_prices
import pytest
from genai_prices.data import providers

from muse_exporter.model.cost import Usage
from muse_exporter.prices import PriceList
from muse_exporter.prices.table import TABLE_FILE
from price_table.extraction import render

SPELLINGS = ("Muse-Spark-1.3", "muse-wonder-1.0-contributor", "meta/muse-glimmer-30b", "gpt-5.2-20251211", "x")


def library_price(model, usage, at):
    """What the library bills for the tokens, without any fee for the request itself."""

    def price(**tokens):
        return genai_prices.calc_price(genai_prices.Usage(**tokens), model, genai_request_timestamp=at)

    try:
        fee = price(input_tokens=0, output_tokens=0)
    except LookupError:
        return None
    if fee.model_price.input_mtok is None or fee.model_price.output_mtok is None:
        return None
    cache = {"cache_read_tokens": usage.cache_read, "cache_write_tokens": usage.cache_write}
    return float(price(input_tokens=usage.input, output_tokens=usage.output, **cache).total_price - fee.total_price)


def test_the_table_is_what_make_prices_writes():
    assert TABLE_FILE.read_bytes() == render()


def test_every_model_costs_what_the_library_says():
    prices, chance = PriceList({}), random.Random(0)
    models = {model.id for provider in providers if provider.model_match for model in provider.models}
    priced = 0
    for model in sorted({*models, *SPELLINGS}):
        for size in (900, 200_000, 200_001, 600_000):
            usage = Usage(size, chance.randrange(1, 9000), chance.randrange(size // 2), chance.randrange(size // 2))
            at = datetime(2027, 6, 1, tzinfo=UTC) - timedelta(days=chance.uniform(0, 900))
            expected = library_price(model, usage, at)
            assert prices.cost_of(model, usage, at.timestamp(), size).usd == pytest.approx(expected), (model, size, at)
            priced += expected is not None
    assert priced > 1000
