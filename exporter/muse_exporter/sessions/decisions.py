"""Lists a session's decisions, and notices how its questions end."""

from collections.abc import Iterable, Iterator, Sequence

from muse_exporter.assess.session import Observation
from muse_exporter.model.decided_waits import AskWait, ask_wait, decision_in
from muse_exporter.model.decision import Decision
from muse_exporter.model.question import Question
from muse_exporter.model.steps import Step
from muse_exporter.progress.answers import answer_folders, find_answer
from muse_exporter.settings import Settings


def with_logged_decisions(recorded: Sequence[Decision], steps: Iterable[Step]) -> list[Decision]:
    """Those on record, and the approvals in the log that no `serve` was there to record. Oldest first, and raw."""
    keys = {decision.key for decision in recorded}
    logged = (decision for step in steps if (decision := decision_in(step)) and decision.key not in keys)
    return sorted((*recorded, *logged), key=lambda decision: decision.at)


class QuestionEnds:
    """Makes a step of each of one session's questions when it ends. The ledger drops one that comes twice."""

    def __init__(self, settings: Settings, first_start: float) -> None:
        self._settings, self._first_start = settings, first_start
        self._open: tuple[Question, ...] = ()
        self._decisions: tuple[Decision, ...] = ()

    def since_last_look(self, observation: Observation, now: float) -> list[AskWait]:
        """The questions that were answered, also while `serve` was down, or that have closed unanswered."""
        steps = [*self._answered(observation), *self._closed(observation, now)]
        self._open, self._decisions = observation.evidence.questions, observation.decisions
        return list({step.key: step for step in reversed(steps)}.values())

    def _answered(self, observation: Observation) -> Iterator[AskWait]:
        for each in observation.decisions if observation.decisions is not self._decisions else ():
            if each.key and each.run_id and each.asked_at and each.at >= self._first_start:
                yield ask_wait(each.key, each.run_id, each.subject or "", each.asked_at, each)

    def _closed(self, observation: Observation, now: float) -> Iterator[AskWait]:
        still_open = {question.question_id for question in observation.evidence.questions}
        for question_id, _, asked_at, check_in, _ in self._open:
            if question_id not in still_open and (run := observation.log.run):
                # An `answer` with another state folder has put it on another record.
                answer = find_answer(answer_folders(self._settings), question_id)
                run_id = (answer and answer.run_id) or run.run_id
                yield ask_wait(question_id, run_id, check_in.about_to, asked_at, answer or now)
