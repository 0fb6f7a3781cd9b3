"""Runs that end on words, on a spent quota, or with a wait that is logged somewhere else."""

from muse_exporter.durations import HOUR, format_instant
from tests.fold.messages.closing_messages import CAVEATS, FINISHED, OFFERS, QUESTIONS, WAITING
from tests.situations.frame import situation
from tests.situations.kinds_plain import BLOCKED, FAILED, OVERDUE
from tests.support.writer import SessionWriter


def close(scene, *messages):
    scene.log.say(scene.pick(*messages))
    scene.log.end_run()


def ask_in_a_stray_log(scene):
    worker = scene.log.spawn_worker()
    stray = SessionWriter(scene.settings.logs[0], clock=scene.clock, session_id=worker.session_id, header=False)
    stray.run_id = worker.run_id
    return stray.announce_command("make clean").request_approval()


@situation(BLOCKED)
def handed_over_in_plain_words(scene):
    scene.work()
    close(scene, *WAITING)
    scene.wait(2, 4)


@situation(BLOCKED, OVERDUE)
def handed_over_last_night(scene):
    close(scene, *WAITING)
    scene.wait(300, 600)


@situation(BLOCKED)
def asked_with_todos_left(scene):
    scene.log.todos(completed=["Read the importer"], pending=["Add the queue"])
    close(scene, *QUESTIONS)
    scene.wait(2, 4)


@situation()
def a_hand_over_was_answered(scene):
    close(scene, *WAITING)
    scene.wait(1, 200)
    scene.log.start_run("Go ahead.")
    scene.work()


@situation()
def finished_with_an_offer(scene):
    scene.log.todos(completed=["Read the importer", "Add the queue"])
    close(scene, *OFFERS)
    scene.wait(2, 600)


@situation()
def finished_with_words_that_sound_like_a_wait(scene):
    scene.work()
    close(scene, *CAVEATS, *FINISHED)
    scene.wait(2, 600)


@situation()
def an_offer_beside_the_todos_of_an_earlier_turn(scene):
    scene.log.todos(in_progress="Add the queue")
    close(scene, "The queue is half in.")
    scene.log.start_run("Leave that. What does the cache do?")
    close(scene, *OFFERS, *QUESTIONS)
    scene.wait(2, 600)


@situation(FAILED)
def the_quota_is_spent(scene):
    scene.work()
    resets_at = format_instant(scene.clock.now + 5 * HOUR)
    scene.log.end_run("failed", f"API error 429: Subscription quota exhausted. It resets at {resets_at}.")
    scene.wait(2, 600)


@situation(BLOCKED)
def a_goal_ran_out(scene):
    scene.log.update_goal(scene.pick("usage_limited", "budget_limited"))
    scene.log.end_run()
    scene.wait(2, 4)


@situation()
def a_question_settled_without_an_answer_and_the_work_went_on(scene):
    question = scene.log.ask("Which queue?")
    scene.wait(1, 30)
    question.answer(outcome=scene.pick("timedOut", "clarified"))
    scene.work()


@situation(BLOCKED)
def a_workers_approval_is_in_a_folder_of_its_own(scene):
    ask_in_a_stray_log(scene)
    scene.wait(2, 4)


@situation()
def a_workers_approval_in_a_folder_of_its_own_was_given(scene):
    ask_in_a_stray_log(scene).approve()
    scene.work(25)
