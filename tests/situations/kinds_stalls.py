"""Work that has a heartbeat and gets nowhere, and healthy work that looks like it."""

from tests.situations.frame import situation

STALLED = "MuseRunStalled"


def turns(scene, minutes):
    """Counts the turns of a loop that lasts at least that long."""
    until, number = scene.clock.now + minutes * 60, 0
    while scene.clock.now < until:
        scene.wait(3, 5)
        with scene.log.buffered():
            yield number
        number += 1


def run_tests(scene, failing, log=None):
    names = "".join(f"FAILED tests/test_tax.py::test_rate_{number} - AssertionError\n" for number in range(failing))
    summary = f"{failing} failed, {60 - failing} passed in {scene.random.uniform(1, 9):.2f}s\n"
    (log or scene.log).command("pytest -q", names + summary, exit_code=1)


@situation(STALLED)
def circling_on_the_same_failures(scene):
    log, failing, variants = (
        scene.pick(lambda: scene.log, scene.log.spawn_worker)(),
        scene.pick(1, 8),
        scene.pick(2, 99),
    )
    for number in turns(scene, 50):
        log.call("edit_file", path="tax.py", find="rate", replace=f"rate * {number % variants}")
        run_tests(scene, failing, log)


@situation(STALLED)
def retrying_a_failing_command(scene):
    command = scene.pick("npm ci", "docker pull app", "pip install -e .")
    for number in turns(scene, 30):
        scene.log.command(
            command, f"10:{number:02}:31 timed out after {30 + number}s (pid {700 + number})", exit_code=1
        )


@situation(STALLED)
def polling_ci_that_does_not_move(scene):
    for number in turns(scene, 30):
        scene.log.command("sleep 180; gh run view 41", f"* queued\nTriggered about {2 + 4 * number} minutes ago\n")


@situation(STALLED)
def polling_a_silent_command(scene):
    command = scene.log.begin_command("./import.sh").background()
    for _ in turns(scene, 30):
        command.poll()


@situation(STALLED)
def printing_one_line_past_the_deadline(scene):
    command = scene.log.begin_command("./wait-for-db.sh")
    for number in turns(scene, 125):
        command.spool(f"attempt {number}: the database is not ready\n")


@situation()
def fixing_tests_one_by_one(scene):
    for number in turns(scene, 70):
        scene.log.call("edit_file", path="tax.py", find="rate", replace=f"rate * {number}")
        run_tests(scene, 30 - number // 2)


@situation()
def polling_ci_that_moves(scene):
    for number in turns(scene, 70):
        scene.log.command("sleep 180; gh run view 41", f"{number // 2} of 20 jobs have passed\n")


@situation()
def a_long_investigation(scene):
    for number in turns(scene, 100):
        scene.log.call("read_file", path=f"src/module_{number}.py")
        if number % 3 == 0:
            run_tests(scene, 1)


@situation()
def a_long_build_that_prints(scene):
    command, to_spool = scene.log.begin_command("make all"), scene.pick(True, False)
    for number in turns(scene, 100):
        if to_spool:
            command.spool(f"cc -c src/module_{number}.c\n")
        else:
            scene.log.marker()


@situation()
def told_to_try_again_after_a_loop(scene):
    for _ in turns(scene, 30):
        scene.log.command("npm ci", "timed out", exit_code=1)
    scene.log.user_types("The proxy is back. Try again.")
    for _ in turns(scene, 8):
        scene.log.command("npm ci", "timed out", exit_code=1)


@situation(STALLED)
def circling_with_a_new_worker_for_each_turn(scene):
    worker_tests = scene.pick(True, False)
    for number in turns(scene, 55):
        worker = scene.log.spawn_worker()
        worker.call("edit_file", path="tax.py", find="rate", replace=f"rate * {number}")
        if worker_tests:
            run_tests(scene, 2, worker)
        worker.report()
        if not worker_tests:
            run_tests(scene, 2)


@situation(STALLED)
def retrying_with_a_new_worker_for_each_turn(scene):
    for _ in turns(scene, 35):
        worker = scene.log.spawn_worker()
        worker.command("npm ci", "timed out", exit_code=1)
        worker.report()


@situation()
def workers_take_one_item_each_from_a_queue(scene):
    for number in turns(scene, 70):
        worker = scene.log.spawn_worker()
        worker.command("./next.sh", f"Imported customer {number}\n")
        worker.report()


@situation()
def workers_fix_one_test_each(scene):
    for number in turns(scene, 70):
        worker = scene.log.spawn_worker()
        worker.call("edit_file", path="tax.py", find="rate", replace=f"rate * {number}")
        run_tests(scene, 30 - number, worker)
        worker.report()


@situation()
def workers_review_a_module_each_beside_a_known_failure(scene):
    for number in turns(scene, 70):
        worker = scene.log.spawn_worker()
        worker.call("read_file", path=f"src/module_{number}.py")
        run_tests(scene, 1, worker)
        worker.report()


@situation(STALLED)
def circling_with_edits_by_inline_scripts(scene):
    for number in turns(scene, 50):
        scene.log.command(f"python3 - <<'EOF'\nfrom pathlib import Path\nPath('tax.py').write_text('{number}')\nEOF")
        run_tests(scene, 2)


@situation(STALLED)
def retrying_while_only_the_trimmings_change(scene):
    for number in turns(scene, 30):
        scene.log.call("write_todos", todos=[{"text": f"Try again ({number})", "status": "in_progress"}])
        output = (
            f"read tcp 10.0.0.4:{41000 + 37 * number}->10.0.0.9:443: connection reset\n"
            f"api-0  CrashLoopBackOff  {number} ({number % 4}m ago)\n"
            f"See _logs/2026-03-02T10_{number:02}_11_{100 + number}Z-debug-0.log\n"
        )
        scene.log.command(f"# Round {number}\n./smoke.sh 2>&1 | tail -{20 + 10 * number}", output)


@situation(STALLED)
def polling_a_silent_command_with_a_poll_that_prints(scene):
    scene.log.begin_command("./import.sh > import.log").background()
    for _ in turns(scene, 30):
        scene.log.command("tail import.log; sleep 170", "starting\n")
    scene.log.begin_command("tail import.log; sleep 170").spool("starting\n")


@situation()
def making_one_unnamed_test_after_another_pass(scene):
    for number in turns(scene, 70):
        for step, summary in enumerate(("1 failed in 0.31s\n", "1 passed in 0.29s\n")):
            scene.log.call("edit_file", path="tax.py", find="rate", replace=f"rate * {number}.{step}")
            scene.log.command(f"pytest -q -k rule_{number} | tail -1", summary)


@situation()
def bisecting_through_bad_commits(scene):
    for number in turns(scene, 55):
        scene.log.command("git bisect bad", f"Bisecting: {2 ** (20 - number)} revisions left to test after this\n")
        run_tests(scene, 1)


@situation()
def a_tunnel_or_a_follower_is_left_running(scene):
    for command in ("ssh -N -L 5432:db:5432 bastion", "journalctl -fu shop", "ollama serve"):
        scene.log.begin_command(command).background()
    scene.log.end_run()
    scene.wait(30, 200)


def fail_to_build(scene, error_of):
    for number in turns(scene, 55):
        scene.log.call("edit_file", path="tax.go", find="rate", replace=f"rate{number}")
        output = f"tax/tax.go:{number + 9}:2: {error_of(number)}\nFAIL\tshop/tax [build failed]\nFAIL\n"
        scene.log.command("go test ./...", output, exit_code=1)


@situation()
def working_through_build_errors(scene):
    fail_to_build(scene, lambda number: f"undefined: rule{number}")


@situation(STALLED)
def circling_on_one_build_error(scene):
    fail_to_build(scene, lambda _: "undefined: rule")


def commit(scene, number):
    scene.log.command(f"git add -A && git commit -m 'Change the rate, take {number}'", f"[main {number:07x}] Change\n")


def replace_rate(scene, old, new):
    scene.log.call("edit_file", path="tax.py", find=f"rate = {old}", replace=f"rate = {new}")


@situation(STALLED)
def flipping_one_line_with_a_commit_in_every_turn(scene):
    flip = scene.pick(
        lambda old, new: replace_rate(scene, old, new),
        lambda _, new: scene.log.call("write_file", path="tax.py", content=f"rate = {new}\n"),
        lambda old, new: scene.log.command(f"sed -i 's/rate = {old}/rate = {new}/' tax.py"),
    )
    for number in turns(scene, 65):
        flip(number % 2, 1 - number % 2)
        run_tests(scene, 8)
        commit(scene, number)


@situation(STALLED)
def committing_one_fix_after_another_and_taking_each_back(scene):
    by_revert = scene.pick(True, False)
    for number in turns(scene, 60):
        replace_rate(scene, 0, number + 1)
        commit(scene, 2 * number)
        run_tests(scene, 2)
        if by_revert:
            scene.log.command("git revert --no-edit HEAD", f"[main {2 * number + 1:07x}] Revert\n")
        else:
            replace_rate(scene, number + 1, 0)
            commit(scene, 2 * number + 1)


@situation()
def committing_new_work_beside_a_known_failure(scene):
    one_by_one = scene.pick(True, False)
    for number in turns(scene, 90):
        replace_rate(scene, *(("old()", "new()") if one_by_one else (number, number + 1)))
        run_tests(scene, 1)
        commit(scene, number)
        if number % 5 == 4:
            scene.log.command("git revert --no-edit HEAD", f"[main {1000 + number:07x}] Revert\n")


@situation()
def switching_a_flag_on_and_off_around_new_work(scene):
    work = scene.pick(
        lambda _: scene.log.command("./migrate-next-module.sh"),
        lambda number: scene.log.call("write_file", path=f"module_{number}.py", content="rate = 1\n"),
    )
    for number in turns(scene, 90):
        replace_rate(scene, "FIXED", "DEBUG")
        work(number)
        replace_rate(scene, "DEBUG", "FIXED")
        run_tests(scene, 1)
        commit(scene, number)


@situation()
def formatting_and_committing_what_workers_wrote(scene):
    for number in turns(scene, 90):
        worker = scene.log.spawn_worker()
        worker.call("write_file", path=f"module_{number}.py", content="rate = 1\n")
        worker.report()
        scene.log.command("ruff format")
        run_tests(scene, 1)
        commit(scene, number)


@situation()
def reverting_older_commits_one_by_one(scene):
    for number in turns(scene, 70):
        scene.log.command(f"git revert --no-edit {0xABC0000 + number:x}", f"[main {number:07x}] Revert\n")
        run_tests(scene, 1)
