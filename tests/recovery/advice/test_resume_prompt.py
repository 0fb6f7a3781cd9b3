"""What the prompt calls done, once a person has answered for an effect."""

from dataclasses import replace

import pytest

from muse_exporter.recovery.advice import advise

PUSH = "git push origin main"


def sections(scene, todos, happened):
    scene.log.todos(["Raise the limit"], todos[0], todos[1:])
    push = scene.log.begin_command(PUSH)
    answered = replace(scene.timeline(), call_answers={push.call_id: happened})
    prompt = advise(answered, scene.settings, assume_stopped=True).resume_prompt
    return {title: lines for title, *lines in (part.split("\n- ") for part in prompt.split("\n\n"))}


@pytest.mark.parametrize("todo", ["Push the branch", "3. push to origin", "Run `git push`"])
def test_a_push_that_happened_is_done(scene, todo):
    found = sections(scene, ["Document how to push", todo, "Push the tag"], happened=True)
    assert found["Done:"] == ["Raise the limit", f"Ran `{PUSH}`", todo]
    assert found["Not done:"] == ["Document how to push", "Push the tag"]


def test_a_milestone_that_asks_for_more_keeps_its_rest(scene):
    found = sections(scene, ["Commit, push and open the pull request"], happened=True)
    assert found["Take care:"] == [f'Of "Commit, push and open the pull request", `{PUSH}` is done: do only the rest.']
    assert "Not done:" not in found


def test_a_push_that_did_not_happen_is_not_done(scene):
    found = sections(scene, ["Push the branch"], happened=False)
    assert found["Not done:"] == ["Push the branch", f"`{PUSH}` did not happen: a person checked"]
