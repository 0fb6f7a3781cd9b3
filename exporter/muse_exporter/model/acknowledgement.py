"""A person's word that they have seen what needs them."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Acknowledgement:
    """Stops the alerts of the incidents that it names, for as long as each lasts."""

    at: float
    incidents: frozenset[str] | None = None
    """None covers all that is wrong until the session's next activity, as history and state file 1 have it."""
    by: str | None = None
    until: float | None = None
    note: str | None = None
    by_person: bool = True
    """False for what had already ended or gone silent at the exporter's first start."""
