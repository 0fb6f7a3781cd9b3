"""A cost in words."""

from muse_exporter.model.cost import Cost
from muse_exporter.model.report import SessionReport
from muse_exporter.views import names

ESTIMATE = "an estimate at list prices"
_CENT = 0.01


def dollars(usd: float) -> str:
    """To the cent, or to a hundredth of one where that would read as nothing."""
    return f"${max(usd, 0.0001):.4f}" if 0 < usd < _CENT else f"${usd:,.2f}"


def unpriced_models(cost: Cost) -> list[str]:
    """The names of the models that the cost leaves out, fit to show or send."""
    return sorted({names.word(model) for model in cost.unpriced})


def figure(cost: Cost) -> str:
    """For a table's cell: `$1.23`, or `$1.23+` where only part is priced, or nothing."""
    return "" if cost.usd is None else dollars(cost.usd) + ("+" if cost.unpriced else "")


def cost_text(cost: Cost) -> str | None:
    """Such as `$1.23`, or `at least $1.23 (no price for x)`; None if nothing was spent."""
    missing = f"no price for {', '.join(unpriced_models(cost))}"
    if cost.usd is None:
        return f"unknown ({missing})" if cost.unpriced else None
    return f"at least {dollars(cost.usd)} ({missing})" if cost.unpriced else dollars(cost.usd)


def estimate_text(cost: Cost) -> str | None:
    """The same, and that it is an estimate, for a place that has no heading to say so."""
    text = cost_text(cost)
    return text if cost.usd is None else f"{text}, {ESTIMATE}"


def session_cost(report: SessionReport) -> str | None:
    """A session's estimate, against its budget if it has one."""
    text = estimate_text(report.cost)
    if text is None or report.budget_usd is None:
        return text
    return f"{text}; {'over the budget of' if report.is_over_budget else 'the budget is'} {dollars(report.budget_usd)}"
