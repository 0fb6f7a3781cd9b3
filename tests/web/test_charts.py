import pytest

from muse_exporter.model.steps import Call, ModelCall, Run
from muse_exporter.model.vocabulary import Outcome, Phase
from muse_exporter.web.pages.phases import build_phase_chart
from muse_exporter.web.pages.waterfall import ROWS_PER_PAGE, RunRows, Show


def step(kind, start, end, outcome=Outcome.OK):
    fields = {"call_id": "c", "tool": "bash", "log_id": "s"} if kind is Call else {}
    fields |= {"agent": "muse"} if kind is Run else {}
    closing = {} if end is None else {"ended_at": end, "outcome": outcome}
    return kind(key=f"{kind}{start}", parent_key=None, run_id="r", started_at=start, **closing, **fields)


def build_waterfall(steps, show, first, now):
    closed, still_open = [each for each in steps if each.outcome], [each for each in steps if not each.outcome]
    return RunRows().page(closed, still_open, show, first, now)


def test_an_open_bar_reaches_now():
    rows = [step(Run, 0, None), step(Call, 10, 20), step(Call, 50, None)]

    bars = build_waterfall(rows, Show.ALL, None, now=100).bars

    assert [(bar.left, bar.width, bar.seconds) for bar in bars] == [(0, 1, 100), (0.1, 0.1, 10), (0.5, 0.5, 50)]


def test_a_step_of_no_length_or_one_that_ends_before_it_starts_is_still_drawn():
    bars = build_waterfall([step(Run, 5, 5), step(Call, 5, 4)], Show.ALL, None, now=100).bars

    assert all(bar.width > 0 and bar.left + bar.width <= 1 and bar.seconds == 0 for bar in bars)


def test_a_long_run_shows_its_end_and_what_is_still_open_from_earlier():
    rows = [step(Run, 0, None), step(Call, 1, None), *(step(Call, at, at + 1) for at in range(2, 10_002))]

    waterfall = build_waterfall(rows, Show.ALL, None, now=20_000)

    assert [bar.shown.step.key for bar in waterfall.bars] == [row.key for row in [*rows[:2], *rows[-ROWS_PER_PAGE:]]]
    assert (waterfall.start, waterfall.end) == (10_002 - ROWS_PER_PAGE, 10_002)


@pytest.mark.parametrize("total", [1, ROWS_PER_PAGE, ROWS_PER_PAGE + 1, 2 * ROWS_PER_PAGE, 3 * ROWS_PER_PAGE + 7])
def test_paging_forward_misses_no_row(total):
    rows = [step(Call, at, at + 1) for at in range(total)]
    pages = [build_waterfall(rows, Show.ALL, 0, now=0)]
    while pages[-1].last < total:
        pages.append(build_waterfall(rows, Show.ALL, pages[-1].later, now=0))

    assert {bar.shown.step.started_at for page in pages for bar in page.bars} == set(range(total))


def test_rows_are_counted_for_each_filter():
    rows = [
        step(Run, 0, None),
        step(ModelCall, 0, 1),
        step(Call, 1, 2, Outcome.ERROR),
        step(Call, 2, 3, Outcome.DENIED),
    ]

    waterfall = build_waterfall(rows, Show.PROBLEMS, None, now=9)

    assert waterfall.counts == {"all": 4, "calls": 3, "problems": 2, "open": 1}
    assert [bar.shown.step.outcome for bar in waterfall.bars] == ["error", "denied"]


def test_the_last_phase_of_open_work_lasts_until_now():
    chart = build_phase_chart([(0, Phase.READING), (25, Phase.TESTING)], now=100)

    assert {phase: (track.seconds, track.stretches) for phase, track in chart.tracks.items()} == {
        Phase.READING: (25, [(0, 0.25)]),
        Phase.TESTING: (75, [(0.25, 1)]),
    }


def test_a_night_between_runs_is_shortened_and_the_time_after_the_last_left_out():
    chart = build_phase_chart([(0, Phase.READING), (50, None), (40_000, Phase.TESTING), (40_050, None)], now=90_000)

    assert chart.end == 40_050
    assert chart.pauses.seconds == 39_950
    assert chart.tracks[Phase.READING].stretches == [(0, pytest.approx(50 / 103))]


def test_ten_thousand_changes_make_a_small_chart():
    changes = [(at, [Phase.READING, Phase.TESTING][at % 2]) for at in range(10_000)]

    chart = build_phase_chart(changes, now=10_000)

    assert [(track.seconds, len(track.stretches)) for track in chart.tracks.values()] == [(5_000, 1), (5_000, 1)]


def test_no_phase_makes_no_chart():
    assert build_phase_chart([(0, None)], now=5) is None


def test_a_row_is_made_again_only_if_its_step_is_open_or_has_changed():
    closed, still_open, rows = [step(Call, 1, 2), step(Call, 3, 4)], [step(Call, 5, None)], RunRows()
    before = rows.page(closed, still_open, Show.ALL, None, 100).bars
    closed[1].exit_code = 3
    after = rows.page(closed, still_open, Show.ALL, None, 101).bars

    assert [old.shown is new.shown for old, new in zip(before, after, strict=True)] == [True, False, False]
    assert after[1].shown.step.exit_code == 3
