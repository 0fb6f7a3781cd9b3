"""One colour for each word, as on the pages and in the terminal.

Blue is under way, green is well, yellow waits or is late, orange was cut off, and purple is not known. Red is for
what the log says went wrong, never for silence.
"""

from collections.abc import Mapping

from grafana_foundation_sdk.builders.dashboard import FieldColor, ThresholdsConfig
from grafana_foundation_sdk.models import dashboard as model

from muse_exporter.model.ci import CiState
from muse_exporter.model.vocabulary import Heartbeat, Liveness, Outcome, Phase, State

Colours = Mapping[str, str]

PLAIN = "text"
GREY = "#8e939b"
UNKNOWN = "purple"

# The most urgent comes first: tables sort in this order.
STATES: Colours = {
    State.BLOCKED: "yellow",
    State.STALE_UNKNOWN: UNKNOWN,
    State.FAILED: "red",
    State.INTERRUPTED: "semi-dark-orange",
    State.RUNNING: "semi-dark-blue",
    State.COMPLETED: "semi-dark-green",
    State.CANCELLED: GREY,
    State.IDLE: "#6a6f77",
}
HEARTBEATS: Colours = {
    Heartbeat.CURRENT: "green",
    Heartbeat.HEARTBEAT_OVERDUE: "yellow",
    Heartbeat.STALE_UNKNOWN: UNKNOWN,
}
PHASES: Colours = {
    Phase.READING: "#6ed0e0",
    Phase.IMPLEMENTING: "#447ebc",
    Phase.TESTING: "#2f9e8f",
    Phase.VERIFYING: "#b7dbab",
    Phase.INTEGRATING: "#c9b18a",
}
OUTCOMES: Colours = {
    Outcome.OK: "green",
    Outcome.ERROR: "red",
    Outcome.DENIED: "yellow",
    Outcome.CANCELLED: GREY,
    Outcome.UNKNOWN: UNKNOWN,
}
PROCESSES: Colours = {Liveness.ALIVE: "green", Liveness.GONE: "orange", Liveness.UNKNOWN: GREY}
CI_STATES: Colours = {
    CiState.FAILING: "red",
    CiState.PENDING: "blue",
    CiState.PASSING: "green",
    CiState.NONE: GREY,
    CiState.UNKNOWN: UNKNOWN,
}
DECIDERS: Colours = {"person": "yellow", "judge": "blue", "other": GREY}


def fixed(colour: str) -> FieldColor:
    return FieldColor().mode(model.FieldColorModeId.FIXED).fixed_color(colour)


def from_value(limit: float, colour: str) -> ThresholdsConfig:
    steps = [model.Threshold(None, PLAIN), model.Threshold(limit, colour)]
    return ThresholdsConfig().mode(model.ThresholdsMode.ABSOLUTE).steps(steps)


def by_word(colours: Colours) -> list[model.ValueMapping]:
    return [model.ValueMap({word: model.ValueMappingResult(color=colour) for word, colour in colours.items()})]


def by_number(colours: Colours, *, start: int) -> list[model.ValueMapping]:
    """Shows numbers as the words in those positions."""
    results = (model.ValueMappingResult(word, colour) for word, colour in colours.items())
    return [model.ValueMap({str(number): result for number, result in enumerate(results, start)})]
