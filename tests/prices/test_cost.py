"""A session's cost, wherever it is shown."""

import random
import subprocess
import sys

import pytest

from muse_exporter.model.cost import Cost
from muse_exporter.settings import Lane, Rates
from muse_exporter.views.cost import estimate_text
from tests.outputs.notify.rig import Rig
from tests.support.exporter import cli, cli_json
from tests.support.sessions import begin, look, service

MILLION = 1_000_000
RATES = {"muse-spark-1.3": (1.25, 0.15, 4.25), "muse-wonder-1.0": (4, 0.2, 20)}


def spend(log, tokens=MILLION, model=None):
    log.model = model or log.model
    log.model_call(input_tokens=tokens, output_tokens=0)


def test_each_agent_is_priced_at_its_own_model(store):
    log = begin(store)
    spend(log)
    spend(log.spawn_worker(), model="muse-wonder-1.0")
    reminder = log.spawn_reminder()
    spend(reminder, model="muse-ember-1.1")
    reminder.compaction(MILLION, 0)
    log.compaction(0, MILLION)
    log.announce_command("curl example.com").request_approval(judge=True).review("approved", input_tokens=MILLION)
    cost = look(store).cost
    assert (cost.usd, cost.unpriced) == (pytest.approx(1.25 + 4 + 2 * 0.07 + 4.25 + 1.25), frozenset())


@pytest.mark.parametrize(("sizes", "usd"), [((200_000, 200_000), 0.04), ((400_000,), 0.12)])
def test_a_tier_goes_by_the_size_of_one_request(store, sizes, usd):
    log = begin(store, model="muse-ember-1.0")
    for size in sizes:
        spend(log, size)
    assert look(store).cost.usd == pytest.approx(usd)


def test_what_has_no_price_is_named_and_never_counted_as_free(store):
    log = begin(store, model="muse-unheard-of-9")
    spend(log)
    (session,) = cli_json("status", "--logs", store)["sessions"]
    assert (session["cost_usd"], session["unpriced_models"]) == (None, ["muse-unheard-of-9"])
    spend(log, model="muse-spark-1.3")
    assert "$1.25+" in cli("status", "--logs", store).stdout
    said = "at least $1.25 (no price for muse-unheard-of-9), an estimate at list prices"
    assert said in cli("status", log.session_id, "--logs", store).stdout


def test_own_prices_outrank_the_list_and_a_name_outranks_a_glob(store):
    log = begin(store)
    log.model_call(input_tokens=2 * MILLION, cache_read_tokens=MILLION, output_tokens=MILLION)
    assert look(store, prices={"muse-*": Rates(1, 10)}).cost.usd == 12
    assert look(store, prices={"muse-*": Rates(1, 10), "muse-spark-1.3": Rates(2, 20, 0)}).cost.usd == 22


@pytest.mark.parametrize("seed", range(5))
def test_the_sessions_and_the_counters_agree(store, seed):
    chance = random.Random(seed)
    with service(store, lanes=(Lane("night", workspaces=("/night",)),)) as running:
        logs = [begin(store, minutes_ago=-0.01, workspace=workspace) for workspace in ("/night", "/day")]
        running.settle()
        (counter,) = (each for each in running.counters.totals.collect() if each.name == "muse_cost_usd")
        assert {(each.labels["lane"], each.value) for each in counter.samples} == {("night", 0), ("default", 0)}
        agents = [*logs, *(log.spawn_worker() for log in logs), *(log.spawn_reminder() for log in logs)]
        for _ in range(30):
            agent, size = chance.choice(agents), chance.randrange(1, 400_000)
            agent.model = chance.choice([*RATES, "muse-unheard-of-9"])
            agent.model_call(input_tokens=size, cache_read_tokens=chance.randrange(size), output_tokens=size // 9)
            if chance.random() < 0.3:
                running.settle()
        running.settle(11)
        for report in running.reports().values():
            assert running.total("muse_cost_usd_total", lane=report.lane) == pytest.approx(report.cost.usd)
        for model, rates in RATES.items():
            kinds = ("uncached_input", "cache_read", "visible_output")
            tokens = (running.total("muse_tokens_total", model=model, type=kind) for kind in kinds)
            usd = sum(count * rate for count, rate in zip(tokens, rates, strict=True)) / MILLION
            assert running.total("muse_cost_usd_total", model=model) == pytest.approx(usd)


def test_a_person_is_told_of_the_budget_and_of_the_cost_at_the_end(store):
    rig = Rig(store)
    inbox = rig.channel()
    rig.start(default_lane=Lane(budget_usd=1))
    log = rig.session()
    rig.wait(400)
    spend(log)
    rig.wait(90)
    rig.acknowledge(log)
    log.end_run()
    rig.wait(90)
    rig.stop()
    assert inbox.story == [("firing", "OverBudget"), ("acknowledged", "OverBudget"), ("firing", "Finished")]
    said = "Session cost: $1.25, an estimate at list prices; over the budget of $1.00."
    assert [said in notice.text for notice in inbox.notices] == [True, True, True]


def test_the_pages_show_it(store, serve, tmp_path):
    log = begin(store)
    spend(log)
    exporter = serve(env={"MUSE_EXPORTER_BUDGET_USD": "1"})
    for path in ("/", f"/sessions/{log.session_id}"):
        assert "$1.25, an estimate at list prices; over the budget of $1.00" in exporter.get(path).text


@pytest.mark.parametrize(
    ("config", "named"),
    [
        ('[prices."m-1.0"]\ninput = -1\noutput = 2', 'prices."m-1.0".input: -1 is not'),
        ('[prices.m]\ninput = 1\noutput = "cheap"', "prices.\"m\".output: 'cheap' is not"),
        ("[prices.m]\ninput = nan\noutput = 2", "input: nan is not"),
        ("[prices.m]\ninput = 1", 'prices."m": a price needs `input` and `output`'),
        ("[prices.m]\ninput = 1\nouput = 2", "ouput: no such setting; did you mean output?"),
        ("[prices.muse-spark-1.3]\ninput = 1\noutput = 2", "put a name that has a dot in quotes"),
        ("[prices]\nm = 3", 'prices."m": expected a table'),
        ("budget_usd = 0", "budget_usd: 0 is not"),
        ("budget_usd = inf", "budget_usd: inf is not"),
        ('[lanes.night]\nmodels = "*"\nbudget_usd = true', "lanes.night.budget_usd: True is not"),
    ],
)
def test_a_bad_price_or_budget_exits_2_naming_it(store, tmp_path, config, named):
    (tmp_path / "config.toml").write_text(config)
    result = cli("status", "--logs", store, "--config", tmp_path / "config.toml")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert named in result.stderr


@pytest.mark.parametrize(
    ("cost", "text"),
    [
        (Cost(), None),
        (Cost(1234.5), "$1,234.50, an estimate at list prices"),
        (Cost(0.00001), "$0.0001, an estimate at list prices"),
        (Cost(unpriced=frozenset({"b", "<a> secret"})), "unknown (no price for b, other)"),
    ],
)
def test_its_words(cost, text):
    assert estimate_text(cost) == text


def test_the_exporter_does_not_import_the_library():
    code = "import sys, muse_exporter.service.sidecar; sys.exit('genai_prices' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
