"""Joins waits and decisions: an `ask` as a step of its run, and the decision that a wait ended with."""

from muse_exporter.model.decision import Choice, Decision, Way
from muse_exporter.model.steps import FoldOutput, Wait
from muse_exporter.model.vocabulary import BlockerKind, Outcome

_OUTCOMES = {Choice.YES: Outcome.OK, Choice.NO: Outcome.DENIED}


class AskWait(Wait, kw_only=True):
    """The wait of an `ask`, which no log describes."""

    answer: Decision | None = None


def ask_wait(question_id: str, run_id: str, text: str, asked_at: float, end: Decision | float) -> AskWait:
    """The step of a question that ended with an answer, or at some time without one."""
    answer, ended_at = (end, end.at) if isinstance(end, Decision) else (None, end)
    return AskWait(
        key=f"ask/{question_id}",
        parent_key=run_id,
        run_id=run_id,
        started_at=asked_at,
        ended_at=max(ended_at, asked_at),
        outcome=_OUTCOMES[answer.choice] if answer else Outcome.CANCELLED,
        kind=BlockerKind.QUESTION,
        call_key=None,
        program="check-in",
        text=text,
        person_needed_at=asked_at,
        decision=answer.choice.value if answer else None,
        decided_by="person" if answer else None,
        answer=answer,
    )


def decision_in(step: FoldOutput) -> Decision | None:
    """What a person decided with this step, if it is an `ask` or one of the agent's own approvals."""
    match step:
        case AskWait():
            return step.answer
        case Wait(decided_by="person", decision="approved" | "denied" as choice, ended_at=float() as at):
            return Decision(at, Choice(choice), Way.AGENT, None, None, step.program, step.key, step.started_at)
    return None
