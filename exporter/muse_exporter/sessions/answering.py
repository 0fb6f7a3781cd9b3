"""Answers the question of a waiting `ask`, by whichever way a person does so."""

from dataclasses import dataclass
from pathlib import Path

from muse_exporter.assess.session import Observation
from muse_exporter.assess.subject import Subject
from muse_exporter.durations import format_age
from muse_exporter.errors import RefusedError
from muse_exporter.model.decision import Choice, Decision, Way
from muse_exporter.model.question import Question
from muse_exporter.model.report import SessionReport
from muse_exporter.model.snapshot import workspace_path
from muse_exporter.progress.answers import answer_folders, find_answer, leave_answer
from muse_exporter.progress.places import session_places
from muse_exporter.progress.questions import kept_from_closing, open_questions
from muse_exporter.sessions.acknowledging import check_name_and_note
from muse_exporter.settings import Settings
from muse_exporter.storage.records import open_records

_MAX_SUBJECT = 1000


class AnswerRefusedError(RefusedError):
    """The question is not open, or the answer could not reach it. The message says which, in raw text."""


@dataclass(frozen=True)
class AnswerRequest:
    """A person's answer. Without `question_id` it is for the session's only open question."""

    is_yes: bool
    question_id: str | None = None
    by: str | None = None
    note: str | None = None
    way: Way = Way.COMMAND

    def __post_init__(self) -> None:
        check_name_and_note(self.by, self.note)


def answer(settings: Settings, subject: Subject, report: SessionReport, request: AnswerRequest, now: float) -> Decision:
    """Hands the answer to `ask` and puts it on record, or does neither and raises `AnswerRefusedError`."""
    folders = answer_folders(settings)
    question = _chosen(subject, report, request, folders, now)
    assert isinstance(subject, Observation)
    if (folder := next((Path(each) for each in question.answer_folders if Path(each) in folders), None)) is None:
        raise AnswerRefusedError(
            f"this `ask` looks for its answer in {' and '.join(question.answer_folders)}, which is no state folder of "
            "this exporter; run `muse-exporter answer` where the agent runs, with the same XDG_STATE_HOME"
        )
    choice, about_to = Choice.YES if request.is_yes else Choice.NO, question.check_in.about_to[:_MAX_SUBJECT]
    by, note, key = request.by or None, request.note or None, question.question_id
    decision = Decision(now, choice, request.way, by, note, about_to, key, question.asked_at, report.run_id)
    places = session_places(workspace_path(subject.log.workspace))
    with kept_from_closing(question.asker, places), open_records(settings.state_dir) as records:
        if find_answer(folders, key) or question not in open_questions(question.asker, places, now):
            raise _closed(folders, key, now)
        records.save_decision(report.session_id, decision)
        try:
            leave_answer(folder, decision)
        except FileExistsError:
            raise _closed(folders, key, now) from None
        except OSError as error:
            raise AnswerRefusedError(f"cannot leave the answer in {folder}: {error.strerror}") from error
    return decision


def _chosen(
    subject: Subject, report: SessionReport, request: AnswerRequest, folders: list[Path], now: float
) -> Question:
    questions = subject.evidence.questions if isinstance(subject, Observation) else ()
    if request.question_id is not None:
        questions = tuple(each for each in questions if each.question_id == request.question_id)
        if not questions:
            raise _closed(folders, request.question_id, now)
    if len(questions) > 1:
        listed = "; ".join(f"{each.question_id} ({each.check_in.about_to[:60]})" for each in questions)
        raise AnswerRefusedError(f"{len(questions)} questions are open, so name one: {listed}")
    if questions:
        return questions[0]
    if report.blockers:
        pane = f", in tmux pane {report.tmux_pane}" if report.tmux_pane else ""
        raise AnswerRefusedError(
            f"no `ask` can be answered from here, and this session's {report.blockers[0].kind} blocker has to be "
            f"settled where the agent runs: on {report.host}{pane}"
        )
    raise AnswerRefusedError("this session has no open question: any that it asked was answered or withdrawn")


def _closed(folders: list[Path], question_id: str, now: float) -> AnswerRefusedError:
    if question_id.isalnum() and (earlier := find_answer(folders, question_id)):
        who, ago = earlier.by or "someone", format_age(now - earlier.at)
        return AnswerRefusedError(f"that question has been answered: {who} said {earlier.choice} {ago} ago")
    return AnswerRefusedError("that question has been withdrawn or replaced, so the answer was not passed on")
