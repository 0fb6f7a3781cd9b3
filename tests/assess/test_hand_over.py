"""A run that hands over in plain words, through the whole of a session."""

import pytest

from tests.fold.messages.closing_messages import DONE, PLAN
from tests.support.sessions import CHECK_IN, begin, look

STUCK = "I can't continue until you choose a licence."


def close(log, message, terminal="completed"):
    log.say(message)
    log.end_run(terminal)


def test_the_blocker_is_the_part_that_asks_until_a_person_answers(store):
    log = begin(store, 90)
    close(log, PLAN + "Answer with `Approve`, `Request changes`, or `Cancel`.")
    report = look(store)
    (blocker,) = report.blockers
    assert (report.state, blocker.kind, blocker.since) == ("BLOCKED", "question", report.ended_at)
    assert (blocker.summary, blocker.program) == ("Answer with `Approve`, `Request changes`, or `Cancel`.", "question")
    log.start_run("Approve")
    assert look(store).blockers == ()


def test_a_wake_up_is_no_answer(store):
    log = begin(store, 90)
    close(log, STUCK)
    blockers = look(store).blockers
    log.advance(1800)
    log.wake_up("The server is still up. Shall I proceed?")
    assert (look(store).state, look(store).blockers) == ("BLOCKED", blockers)


def test_only_the_last_message_of_a_completed_run_counts(store):
    log = begin(store)
    log.say(STUCK, commentary=True)
    assert look(store).state == "RUNNING"
    close(log, "The licence was in `COPYING` after all.")
    assert look(store).state == "COMPLETED"
    log.start_run()
    close(log, STUCK, "cancelled")
    assert look(store).blockers == ()


def test_a_check_in_is_one_blocker(store):
    close(begin(store), f"{CHECK_IN}\n\nShall I proceed?")
    assert [blocker.program for blocker in look(store).blockers] == ["check-in"]


def test_a_workers_closing_question_is_for_its_parent(store):
    log = begin(store)
    worker = log.spawn_worker()
    worker.say(STUCK)
    worker.report()
    close(log, DONE)
    assert look(store).state == "COMPLETED"


@pytest.mark.parametrize(
    ("first", "second", "state"),
    [
        ("Stopping for today.", "It is in `db.py`. Which part interests you?", "COMPLETED"),
        ("Which queue should I use?", DONE + "Want me to commit this?", "COMPLETED"),
        ("Which queue should I use?", "Redis it is. Which database number should it get?", "BLOCKED"),
    ],
)
def test_todos_of_an_earlier_turn_count_only_while_their_questions_go_on(store, first, second, state):
    log = begin(store)
    log.todos(completed=["Read the code"], pending=["Add the queue"])
    close(log, first)
    log.start_run()
    close(log, second)
    assert look(store).state == state


def test_todos_that_were_ticked_off_leave_an_offer_an_offer(store):
    log = begin(store)
    log.todos(pending=["Add the queue"])
    log.todos(completed=["Add the queue"])
    close(log, DONE + "Want me to commit this?")
    assert look(store).state == "COMPLETED"
