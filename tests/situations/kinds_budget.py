"""Sessions with a budget of $10. A million input tokens cost $1.25."""

from dataclasses import replace

from muse_exporter.settings import Lane
from tests.situations.frame import situation

OVER_BUDGET = "MuseRunOverBudget"


def spend(scene, millions, log=None):
    scene.settings = replace(scene.settings, default_lane=Lane(budget_usd=10))
    (log or scene.log).model_call(input_tokens=millions * 10**6)
    scene.work(log=log)


@situation()
def within_the_budget(scene):
    spend(scene, scene.pick(1, 7))


@situation(OVER_BUDGET)
def over_the_budget_with_its_workers(scene):
    spend(scene, 5)
    spend(scene, scene.pick(4, 40), scene.log.spawn_worker())


@situation(OVER_BUDGET)
def finished_over_the_budget(scene):
    spend(scene, 9)
    scene.log.end_run()
    scene.wait(1, 600)


@situation()
def many_tokens_without_a_price(scene):
    scene.log.model = "muse-unheard-of-9"
    spend(scene, 900)


@situation()
def an_acknowledged_overspend_goes_on(scene):
    spend(scene, 9)
    scene.acknowledge()
    spend(scene, 9)


@situation(OVER_BUDGET)
def the_acknowledgement_of_an_overspend_has_ended(scene):
    spend(scene, 9)
    scene.acknowledge(lasts=600)
    scene.work(15)


@situation("MuseRunFailed")
def a_failure_after_an_acknowledged_overspend(scene):
    spend(scene, 9)
    scene.acknowledge()
    scene.log.end_run("failed")


@situation()
def over_the_budget_before_the_first_start(scene):
    spend(scene, 9)
    scene.log.end_run()
    scene.kill()
    scene.wait(5, 600)
    scene.first_start()
