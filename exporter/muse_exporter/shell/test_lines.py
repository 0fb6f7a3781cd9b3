"""Finds which tests a command line asks for, and what its pipes hide of their result."""

import posixpath
import re
from collections.abc import Sequence

from muse_exporter.model.commands import TestLine
from muse_exporter.model.test_runs import LAST_FAILED, Suite
from muse_exporter.shell.arguments import Arguments
from muse_exporter.shell.parsing import Invocation
from muse_exporter.shell.recognition import program_of
from muse_exporter.shell.rules.notation import word_set

_SELECTING = word_set(
    "-k -m -run -t -g -R -L --grep --filter --tests --testNamePattern --test-name-pattern --testPathPattern "
    "--example --package --test -Dtest"
)
_EXCLUDING = word_set("--deselect --ignore --ignore-glob --exclude --skip -skip -E")
_RERUNNING = word_set("--lf --last-failed --only-failures --onlyFailures --rerun-failed")
_WITH_VALUE = (
    _SELECTING
    | _EXCLUDING
    | word_set(
        "-n -p -o -c -r -j -W --tb --maxfail --timeout -timeout -count -parallel -tags -coverprofile --durations "
        "--cov --cov-report --junitxml --color --reporter --config --format --test-threads --features --maxWorkers"
    )
)
_PLAIN_WORDS = word_set(". run discover test")
_SEARCHES = word_set("grep egrep rg awk sed")
_DEFAULT_LINES = 10


def describe(program: str, tests: Sequence[Invocation], following: Sequence[Invocation], *, edits: bool) -> TestLine:
    """Describes a line from its test commands and the commands after them, which `edits` says edit files."""
    targets: set[str] = set()
    filters: set[str] = set()
    for call in tests:
        arguments = _arguments(call.words[1:])
        operands = (posixpath.normpath(each.removesuffix("...") or ".") for each in arguments.operands)
        targets.update(each for each in operands if each not in _PLAIN_WORDS and each not in program.split())
        filters.update(arguments.values(*_SELECTING), (f"not {each}" for each in arguments.values(*_EXCLUDING)))
        filters.update(arguments.values("-p") if program.startswith("cargo") else ())
        filters.update([LAST_FAILED] if arguments.has(_RERUNNING) else ())
    suite = Suite(program, posixpath.join("", *tests[0].place), tuple(sorted(targets)), tuple(sorted(filters)))
    pipes = [(program_of(call.words[0]), " ".join(call.words[1:])) for call in following]
    searches = [words for name, words in pipes if name in _SEARCHES]
    return TestLine(
        suite,
        exit_code_is_own=not following and not any(call.masked for call in tests),
        edits_afterwards=edits,
        first_lines=min((_lines(words) for name, words in pipes if name == "head"), default=None),
        last_lines=min((_lines(words) for name, words in pipes if name == "tail"), default=None),
        is_searched=bool(searches),
        hides_failures=any(bool(re.search(r"(?:^| )-\w*v", words)) == ("FAIL" in words.upper()) for words in searches),
    )


def _arguments(words: Sequence[str]) -> Arguments:
    """Splits a runner's words, where `-timeout=5s` is not `-t` with a value."""
    spelled = (part for word in words for part in (word.split("=", 1) if _has_known_value(word) else [word]))
    return Arguments([word for word in spelled if word in _WITH_VALUE or word[:2] not in _WITH_VALUE], _WITH_VALUE)


def _has_known_value(word: str) -> bool:
    return word.partition("=")[0] in _WITH_VALUE


def _lines(words: str) -> int:
    """How many lines `head` or `tail` lets through. 0 where it counts bytes or from the other end."""
    if re.search(r"(?:^| )(?:-c|--bytes|-n ?[+-]|\+\d)", words):
        return 0
    number = re.search(r"(?:^| )(?:-n ?|--lines[= ]|-)(\d{1,9})", words)
    return int(number[1]) if number else _DEFAULT_LINES
