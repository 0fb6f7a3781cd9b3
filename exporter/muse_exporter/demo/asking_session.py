"""Writes the demo's session that waits for the visitor's answer, and goes on accordingly."""

from collections.abc import Generator

from muse_exporter.demo.scratch_store import ScratchStore
from muse_exporter.durations import MINUTE
from muse_exporter.model.check_in import CheckIn
from muse_exporter.model.decision import Choice
from muse_exporter.progress.answers import answer_folder_in, find_answer
from muse_exporter.progress.questions import asking

CHECK_IN = CheckIn(
    about_to="delete the 41,380 thumbnails in `s3://media-cache/v1/`",
    why="nothing has linked to them since the move to `v2/`, and they are 60% of the bucket",
    considered="- cold storage, which still costs money\n- an expiry rule, which would take 90 days",
    if_no="I leave them, and note in the README that `v1/` is unused",
)
_ASKS_AGAIN_AFTER = 3 * MINUTE


def asks_the_visitor(scratch: ScratchStore) -> Generator[float, None, None]:
    """Puts a real question, as `ask` does. Some minutes after the answer it starts over, for the next visitor."""
    files = {"README.md": "Thumbnails are in v2/.\n"}
    log, agent = scratch.open_session("russet-plover", "media", "chore/old-thumbnails", files, ago=2 * MINUTE)
    folders = [answer_folder_in(scratch.state_dir)]
    while True:
        log.start_run("Clear out the old thumbnails.")
        agent.read("README.md")
        log.clock.go_live()
        ask = log.begin_command("muse-exporter ask --about-to 'delete the old thumbnails' --why …")
        with asking(log.session_id, agent.workspace.root, CHECK_IN, folders) as question_id:
            while (answer := find_answer(folders, question_id)) is None:
                yield 0.5
        is_yes = answer.choice is Choice.YES
        ask.exit(0 if is_yes else 1, f"Answer: {answer.choice}\n")
        work = log.begin_command(
            "aws s3 rm --recursive s3://media-cache/v1/" if is_yes else "echo 'v1/ is unused.' >> README.md"
        )
        yield 6
        work.exit(0)
        log.say("The old thumbnails are deleted." if is_yes else "The thumbnails stay, and the README says why.")
        log.end_run()
        yield _ASKS_AGAIN_AFTER
