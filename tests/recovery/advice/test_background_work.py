"""Advice on work that was cut off after its run had completed."""

import pytest

from tests.recovery.scene import evidence


@pytest.mark.parametrize("woken", [False, True])
@pytest.mark.parametrize(("command", "level"), [("./deploy.sh", "effect_unknown"), ("./reindex", "called")])
def test_what_a_shutdown_cancelled_is_named_and_must_be_checked(scene, command, level, woken):
    call = scene.log.begin_command(command).background()
    scene.log.end_run()
    scene.later(60).log.shut_down()
    if woken:
        scene.later(60).log.resume()
        scene.log.wake_up()
    advice = scene.advice()
    assert evidence(advice, call).evidence == level
    assert f"`{command.removeprefix('./')}` began and never confirmed" in advice.interruption.summary
    assert advice.decision == "STOP"
