from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from muse_exporter.settings.model import CommandPatterns
from muse_exporter.shell.classifier import Classifier
from tests.support.commands import classify


@pytest.mark.parametrize(
    "line",
    [
        "(" * 20_000,
        "echo " + "$(" * 3000 + "x" + ")" * 3000,
        "echo " + '"a$(echo ' * 500 + ')"' * 500,
        "sudo " * 5000 + "ls",
        "eval " * 5000 + "ls",
        "f() { f; f; }; f",
        "a=xxxxxxxx; " + "a=$a$a$a$a; " * 200 + "$a",
        "for a in 1 2 3 4 5 6 7 8; do " * 20 + "ls; " + "done; " * 20,
        "ls; " * 100_000,
        "yarn " * 5000,
        ")" * 32_000,
        "a|" * 16_000,
        "{\U00031860",
        "\ud800\0 |",
    ],
    ids=lambda line: ascii(line[:20]),
)
def test_what_it_cannot_read_in_full_is_not_called_read_only(line):
    assert not classify(line).read_only


PIECES = r"""git push pytest yarn sudo bash -c cat curl -X -- <<E E < > | && & ; ( ) $( ` ' " \ = a=b $a for in do é"""


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*PIECES.split(), "\n", ""]), max_size=14).map(" ".join))
def test_any_line_gets_a_name(line):
    assert classify(line).program.replace(" ", "").replace("-", "").isalnum() or classify(line).program == ":"


@pytest.mark.parametrize(
    "line",
    [
        "cd app && pytest -q 2>&1 | tail -5",
        "echo drop table a | psql app",
        "cd web && npm publish | cat && ls",
        "grep -rn 'a && git push | b' src/*.py | head -50",
        'git commit -m "Stop it\n\nkubectl apply 2>&1" && git push origin HEAD~1:main',
        "echo 'drop table a' | psql '' && bash -c \"cd 'my app' && pytest\"",
        'echo "$(git push)" && echo "`npm publish`"',
    ],
)
def test_plain_lines_read_the_same_with_and_without_the_parser(line):
    assert classify(line) == classify(f"{line} # a comment needs the parser")


def test_threads_share_one_classifier():
    commands = [f"cd 'a{number}' && git push origin b{number} | tail" for number in range(200)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(Classifier(CommandPatterns()).classify, commands)) == list(map(classify, commands))
