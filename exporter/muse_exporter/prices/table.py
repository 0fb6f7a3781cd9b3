"""The list prices of genai-prices, which `make prices` extracts since importing it takes 31 MB."""

import re
from functools import cache
from importlib.resources import files

import msgspec
from msgspec import Struct

from muse_exporter.durations import HOUR
from muse_exporter.settings import Rates

TABLE_FILE = files(__package__) / "table.json"
_COMPACT_DATE = re.compile(r"-(20\d\d)(\d\d)(\d\d)\b")


class Tariff(Struct, frozen=True, omit_defaults=True):
    """Rates, and which requests they hold for."""

    rates: Rates
    above: int = -1
    """Those with more input tokens than this."""
    since: float = 0.0
    pause: tuple[int, int] = (0, 0)
    """When in each UTC day they stop holding, and for how many seconds."""

    def holds(self, input_tokens: int, at: float) -> bool:
        pause_at, pause = self.pause
        return input_tokens > self.above and at >= self.since and (at - pause_at) % (24 * HOUR) >= pause


class Model(Struct):
    pattern: str
    tariffs: tuple[Tariff, ...]
    """The last that holds counts."""


class Provider(Struct):
    pattern: str
    models: list[Model]


@cache
def _providers() -> list[Provider]:
    return msgspec.json.decode(TABLE_FILE.read_bytes(), type=list[Provider])


def listed_tariffs(model: str) -> tuple[Tariff, ...]:
    """A model's tariffs at the first provider that claims its name; none if it has no price there."""
    name = model.lower()
    models = next((provider.models for provider in _providers() if re.search(provider.pattern, name)), [])
    spellings = (name, _COMPACT_DATE.sub(r"-\1-\2-\3", name))
    return next((each.tariffs for spelling in spellings for each in models if re.search(each.pattern, spelling)), ())
