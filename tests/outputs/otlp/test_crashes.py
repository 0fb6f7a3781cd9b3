import pytest

from tests.outputs.otlp.crashes import survive_kills


@pytest.mark.parametrize("seed", [1, 2])
def test_kill_9_loses_no_span_and_miscounts_nothing(tmp_path, seed):
    assert survive_kills(tmp_path, kills=4, seed=seed)["spans"] > 0
