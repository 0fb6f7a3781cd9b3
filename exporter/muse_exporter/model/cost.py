"""Tokens, and what they cost as far as their models have a price."""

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


class Cost(Struct, frozen=True, gc=False):
    """An estimate at list prices, in US dollars. Costs add up with `+`."""

    usd: float | None = None
    """None where nothing was spent at a known price."""
    unpriced: frozenset[str] = frozenset()
    """The models whose tokens `usd` leaves out."""

    def __add__(self, other: "Cost") -> "Cost":
        is_known = self.usd is not None or other.usd is not None
        usd = round((self.usd or 0.0) + (other.usd or 0.0), DIGITS) if is_known else None
        return Cost(usd, self.unpriced | other.unpriced)

    @property
    def is_partial(self) -> bool:
        return self.usd is not None and bool(self.unpriced)
