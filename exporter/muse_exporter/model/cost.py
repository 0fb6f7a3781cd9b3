"""Tokens, and what they cost as far as their models have a price."""

from dataclasses import dataclass

from msgspec import Struct

DIGITS = 10
"""Dollars are rounded to this many, so that a sum is the same in any order."""


class Usage(Struct, frozen=True, gc=False):
    """Tokens. Input includes cache reads and writes; output includes reasoning."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    reasoning: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input + other.input,
            self.output + other.output,
            self.cache_read + other.cache_read,
            self.cache_write + other.cache_write,
            self.reasoning + other.reasoning,
        )


@dataclass(frozen=True, slots=True)
class Cost:
    """An estimate at list prices, in US dollars. Costs add up with `+`."""

    usd: float | None = None
    """None where nothing was spent at a known price."""
    unpriced: frozenset[str] = frozenset()
    """The models whose tokens `usd` leaves out."""

    def __add__(self, other: "Cost") -> "Cost":
        known = [usd for usd in (self.usd, other.usd) if usd is not None]
        return Cost(round(sum(known), DIGITS) if known else None, self.unpriced | other.unpriced)

    @property
    def is_partial(self) -> bool:
        return self.usd is not None and bool(self.unpriced)
