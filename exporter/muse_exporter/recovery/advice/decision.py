"""The decision, as a pure function of the checklist."""

from collections.abc import Iterable

from muse_exporter.model.advice import Check, Item, Recommendation, Result

_AGREEMENT = (Item.WORKSPACE_READABLE, Item.EDITS_PRESENT, Item.CHANGES_EXPLAINED, Item.BASE_HOLDS, Item.ONLY_WRITER)
_ALL_IS_WELL = "The workspace agrees with the log, and no outside effect is in doubt."


def warns(check: Check, *, tests_mislead: bool) -> bool:
    """Whether whoever goes on with the work must hear of this check."""
    return check.result is Result.FAILED or (tests_mislead and check.name is Item.TESTS_PASS)


def decide(
    checklist: Iterable[Check], *, cut_off: bool, has_base: bool, tests_mislead: bool = False
) -> tuple[Recommendation, tuple[str, ...]]:
    """Returns the first decision that fits, and its reasons. Unknown is never taken for passed.

    `tests_mislead` says that the last test result is outdated, or leaves an earlier failure standing.
    """
    checks = {check.name: check for check in checklist}

    def doubts(*items: Item) -> tuple[str, ...]:
        return tuple(dict.fromkeys(checks[item].detail for item in items if checks[item].result is not Result.PASSED))

    if reasons := doubts(Item.WORK_STOPPED):
        return Recommendation.WAIT, reasons
    if reasons := doubts(Item.EFFECTS_KNOWN, Item.NO_REPEATED_EFFECT):
        return Recommendation.STOP, reasons
    if reasons := doubts(*_AGREEMENT):
        return Recommendation.REBUILD, reasons
    if cut_off and has_base and checks[Item.TESTS_PASS].result is Result.FAILED:
        return Recommendation.ROLL_BACK, (checks[Item.TESTS_PASS].detail, "The work was cut off before a fix.")
    if reasons := doubts(Item.PROGRAMS_KNOWN, Item.LOG_READABLE):
        return Recommendation.STOP, reasons
    warnings = [f"Take care. {check.detail}" for check in checks.values() if warns(check, tests_mislead=tests_mislead)]
    return Recommendation.CONTINUE, (_ALL_IS_WELL, *warnings)
