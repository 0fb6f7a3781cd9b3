"""Which counters and histograms there are, and what moves them."""

from collections.abc import Mapping
from itertools import product

from muse_exporter.agents.watched import AGENT
from muse_exporter.model.steps import Call, FoldOutput, Retry, Run, TokenCost, Wait
from muse_exporter.model.vocabulary import BlockerKind, Outcome
from muse_exporter.outputs.prometheus.totals import Tally, Total, Totals
from muse_exporter.shell.recognition import is_listed
from muse_exporter.storage.entry import Entry
from muse_exporter.storage.read_batch import ReadBatch
from muse_exporter.views import names

TOOL_CALLS = Total("muse_tool_calls_total", "Tool calls that ended.", ("tool", "outcome"))
TOOL_DURATION = Total(
    "muse_tool_call_duration_seconds",
    "How long tool calls took, without the wait for approval.",
    ("tool", "outcome"),
    (0.05, 0.25, 1, 5, 15, 60, 180, 600, 1800, 3600),
)
TOKENS = Total("muse_tokens_total", "Tokens spent. The types add up to the whole.", ("model", "type"))
COST = Total("muse_cost_usd_total", "An estimate at list prices, of the models that have one.", ("model", "lane"))
RUNS = Total("muse_runs_total", "Runs that ended.", ("outcome",))
APPROVALS = Total("muse_approvals_total", "Approvals that ended.", ("decision", "decided_by"))
APPROVAL_WAIT = Total(
    "muse_approval_wait_seconds",
    "How long approvals were waited for.",
    ("decided_by",),
    (1, 5, 15, 60, 180, 600, 1800, 3600, 14400),
)
APPROVAL_REQUESTS = Total(
    "muse_approval_requests_total", "Approvals that ended, by what they asked about.", ("program", "decided_by")
)
RETRIES = Total("muse_model_retries_total", "Model requests that were retried.", ("error_kind",))
RECORDS = Total("muse_exporter_records_total", "Log records read.")
UNKNOWN_RECORDS = Total("muse_exporter_unknown_records_total", "Records of a type that is not known.", ("type",))
BAD_LINES = Total("muse_exporter_bad_lines_total", "Log lines that were skipped.", ("cause",))
ERRORS = Total("muse_exporter_errors_total", "Faults in the exporter's own work.", ("stage",))

_DECIDERS = ("person", "judge", "other")
_TOKEN_TYPES = ("uncached_input", "cache_read", "visible_output", "reasoning")
_KNOWN_LABELS: dict[Total, list[tuple[str, ...]]] = {
    TOOL_CALLS: list(product((*AGENT.common_tools, *AGENT.rarer_tools), Outcome)),
    TOOL_DURATION: list(product(AGENT.common_tools, (Outcome.OK, Outcome.ERROR))),
    TOKENS: [],
    COST: [],
    RUNS: list(product((Outcome.OK, Outcome.ERROR, Outcome.CANCELLED, Outcome.UNKNOWN))),
    APPROVALS: [*product(("approved", "denied"), _DECIDERS), ("unanswered", "other")],
    APPROVAL_WAIT: list(product(_DECIDERS)),
    APPROVAL_REQUESTS: [],
    RETRIES: list(product(("rate_limited", "server", "transport", "decode"))),
    RECORDS: [()],
    UNKNOWN_RECORDS: [("other",)],
    BAD_LINES: list(product(("malformed", "too_long", "too_deep"))),
    ERRORS: list(product(("read", "session", "state"))),
}


def restore_totals(saved: Mapping[str, float]) -> Totals:
    """The saved totals, with the known series at 0 where they have not moved yet."""
    totals, known = Totals(_KNOWN_LABELS, saved, _is_built_in), Tally()
    for total, label_sets in _KNOWN_LABELS.items():
        for labels in label_sets:
            known.expect(total, *labels)
    totals.merge(known)
    totals.mark_saved()
    return totals


def _is_built_in(label: str) -> bool:
    """Whether it names one of the agent's own tools or a well-known command, which one-off names must not crowd out."""
    return label in AGENT.common_tools or label in AGENT.rarer_tools or is_listed(label)


def tally_of(entry: Entry) -> Tally:
    """What an entry adds to the totals."""
    tally = Tally()
    _count_reading(tally, entry.batch)
    for output in (*entry.batch.outputs, *entry.abandoned):
        _count_output(tally, output)
        if isinstance(output, TokenCost) and output.cost.usd is not None:
            tally.add(COST, names.word(output.model or "unknown"), entry.lane, amount=output.cost.usd)
    if entry.priced_model:
        tally.expect(COST, names.word(entry.priced_model), entry.lane)
    if entry.report and entry.report.model:
        for token_type in _TOKEN_TYPES:
            tally.expect(TOKENS, names.word(entry.report.model), token_type)
    if entry.fault:
        tally.add(ERRORS, entry.fault)
    return tally


def _count_reading(tally: Tally, batch: ReadBatch) -> None:
    tally.add(RECORDS, amount=batch.records)
    for record_type, count in batch.unknown_records.items():
        tally.add(UNKNOWN_RECORDS, names.word(record_type), amount=count)
    for cause, count in batch.bad_lines.items():
        tally.add(BAD_LINES, cause, amount=count)
    if batch.read_errors:
        tally.add(ERRORS, "read", amount=batch.read_errors)


def _count_output(tally: Tally, output: FoldOutput) -> None:
    match output:
        case Call(outcome=Outcome() as outcome, ended_at=float() as ended_at):
            tool = names.word(output.tool)
            tally.add(TOOL_CALLS, tool, outcome)
            seconds = max(0.0, ended_at - output.started_at - output.approval_wait)
            tally.observe(TOOL_DURATION, tool, outcome, seconds=seconds)
        case TokenCost(model=model, usage=usage):
            visible_output = usage.output - usage.reasoning
            amounts = (usage.input - usage.cache_read, usage.cache_read, visible_output, usage.reasoning)
            for token_type, amount in zip(_TOKEN_TYPES, amounts, strict=True):
                tally.add(TOKENS, names.word(model or "unknown"), token_type, amount=amount)
        case Wait(kind=BlockerKind.APPROVAL, ended_at=float() as ended_at):
            decided_by = output.decided_by or "other"
            tally.add(APPROVALS, names.word(output.decision or "unanswered"), decided_by)
            tally.add(APPROVAL_REQUESTS, names.program(output.program), decided_by)
            tally.observe(APPROVAL_WAIT, decided_by, seconds=ended_at - output.started_at)
        case Run(outcome=Outcome() as outcome):
            tally.add(RUNS, outcome)
        case Retry():
            tally.add(RETRIES, names.word(output.error_kind))
