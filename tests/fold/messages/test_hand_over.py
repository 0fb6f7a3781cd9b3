import pytest

from muse_exporter.fold.messages.hand_over import asking_part
from muse_exporter.fold.messages.todos import Todos
from tests.fold.messages.closing_messages import CAVEATS, DONE, FINISHED, OFFERS, PLAN, QUESTIONS, WAITING


def ending(message):
    return message[-60:]


def hands_over_with(message):
    return {todos for todos in Todos if asking_part(message, todos)}


@pytest.mark.parametrize("message", WAITING, ids=ending)
def test_a_plan_or_a_dead_end_hands_over(message):
    assert hands_over_with(message) == set(Todos)


@pytest.mark.parametrize("message", QUESTIONS, ids=ending)
def test_a_question_hands_over_while_todos_remain(message):
    assert hands_over_with(message) == {Todos.LEFT, Todos.CARRIED}


@pytest.mark.parametrize("message", OFFERS, ids=ending)
def test_an_offer_hands_over_only_if_this_turn_left_todos(message):
    assert hands_over_with(message) == {Todos.LEFT}


@pytest.mark.parametrize("message", CAVEATS, ids=ending)
def test_a_caveat_to_finished_work_does_not_hand_over(message):
    assert asking_part(message, Todos.NONE_LEFT) is None


@pytest.mark.parametrize("message", FINISHED, ids=ending)
def test_a_report_never_hands_over(message):
    assert hands_over_with(message) == set()


@pytest.mark.parametrize(
    ("before", "asks", "after"),
    [
        (PLAN, "Answer with `Approve`, `Request changes`, or `Cancel`.", ""),
        (DONE, "Both queues would do. Which should I use?", ""),
        (DONE, "Before I proceed, I need two things:\n1. The account id\n2. The `region`", "\n\nThe rest is in place."),
        ("The importer reads every format. " * 9, "I can't continue until you pick one. Either is fine.", ""),
    ],
)
def test_the_summary_is_the_part_that_asks(before, asks, after):
    assert asking_part(before + asks + after, Todos.LEFT) == asks


def test_a_huge_message_is_judged_by_its_end():
    assert asking_part("I can't `a 'b \"c " * 50_000 + "\n\nShall I proceed?", Todos.NONE_LEFT) == "Shall I proceed?"


def test_a_very_long_row_of_marks_is_read_once():
    row = "=" * 60_000  # a search from each of its marks would take minutes
    assert asking_part(f"Output {row} ends.\n\nWhich one do you want?", Todos.LEFT) == "Which one do you want?"
