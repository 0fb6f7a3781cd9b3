"""What one simple command means, once its wrappers are off."""

import re
from typing import NamedTuple

from muse_exporter.shell.arguments import Arguments, unbundled
from muse_exporter.shell.clients import CLIENTS
from muse_exporter.shell.parsing import Call
from muse_exporter.shell.rules import meaning as means
from muse_exporter.shell.rules import programs
from muse_exporter.shell.rules.meaning import Meaning, Role, phrases, word_set
from muse_exporter.shell.rules.names import PASSIVE, meanings_of_name, words_of
from muse_exporter.shell.rules.outside import EFFECTS

Phrase = tuple[str, ...]

_TABLE = {
    phrase: meaning
    for meaning, text in (*programs.PROGRAMS.items(), *((means.effect(kind), text) for kind, text in EFFECTS.items()))
    for phrase in phrases(text)
}
_TASK_RUNNERS = set(phrases(programs.TASK_RUNNERS))
_SCRIPT_RUNNERS = set(phrases(programs.SCRIPT_RUNNERS))
_SWITCHES: dict[Phrase, list[tuple[frozenset[str], Meaning]]] = {}
_WITH_VALUE: dict[str, frozenset[str]] = {}
for _text, _options, _meaning in programs.SWITCHES:
    for _phrase in phrases(_text):
        _SWITCHES.setdefault(_phrase, []).insert(0, (word_set(_options), _meaning))
for _text, _options in programs.OPTIONS_WITH_VALUE.items():
    for (_program,) in phrases(_text):
        _WITH_VALUE[_program] = _WITH_VALUE.get(_program, frozenset()) | word_set(_options)
_PHRASES = {*_TABLE, *_TASK_RUNNERS, *_SCRIPT_RUNNERS, *_SWITCHES, *CLIENTS}
_KNOWN_PROGRAMS = {phrase[0] for phrase in _PHRASES} | {"python", "ruby", "java"}
_LONGEST_PHRASE = max(map(len, _PHRASES))

_HELP = word_set("--help -help --version")
_DRY_RUN = word_set(
    "--dry-run --dryrun --dry -dry-run --dry_run --dryRun --noop --what-if -WhatIf -DdryRun --pretend --preview-only "
    "--no-execute --no-execute-changeset"
)
_WATCH = word_set("--watch --watchAll --watch-all")
_BUNDLING = word_set("sed perl tail rsync")
_BUILD_TOOLS = word_set("ninja mvn gradle sbt ant")
_COMMON_TARGETS = word_set("test build lint check dev start install clean deploy release publish verify package")
_PLAIN_EFFECTS = word_set("deploy publish migrate upload")
"""As a subcommand, these mean the same to any program."""
_SETTINGS_FILE = re.compile(r"\.env$|^os-release$")
_PYTHON = re.compile(r"(?:python|pypy)[\d.]*")
_SCRATCH = re.compile(
    r"^(?:/tmp/|/var/|/dev/|\$)|\.muse-progress/|\.(?:log|out|pid)$|(?:cache_*|node_modules|\bbuild|\bdist)/?$"
)
_EXTENSION = re.compile(r"\.(?:sh|bash|py|[cm]?[jt]s|rb|pl|php)$")
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|spec|e2e)/(?:run|all|main)[^/]*$")


class Finding(NamedTuple):
    phrase: Phrase
    """The program and its subcommands."""
    meanings: list[Meaning]
    arguments: Arguments
    listed: bool
    """The phrase is from our tables, so it cannot hold anything private."""


def program_of(word: str) -> str:
    name = word.rpartition("/")[2].removesuffix(".exe")
    if name.find("@") > 0:
        name = name.partition("@")[0]
    return "python" if _PYTHON.fullmatch(name) else programs.ALIASES.get(name, name)


def is_listed(program: str) -> bool:
    return program in _KNOWN_PROGRAMS


def look_up(program: str, call: Call) -> Finding:
    words = [word for word in call.words[1:] if word[:1] != "+"] if program == "cargo" else call.words[1:]
    with_value = _WITH_VALUE.get(program, ())
    bundles = program in _BUNDLING or (program == "git" and "push" in words)
    arguments = Arguments(unbundled(words, with_value) if bundles else words, with_value)
    if not is_listed(program) or _is_namesake(program, call.words[0]):
        return Finding((program,), _qualified(_script(program, call.words[0], arguments), arguments), arguments, False)
    start = (program, *arguments.operands[: _LONGEST_PHRASE - 1])
    phrase = next((start[:length] for length in range(len(start), 1, -1) if start[:length] in _PHRASES), (program,))
    operands = arguments.operands[len(phrase) - 1 :]
    meanings = _qualified(_meanings(phrase, operands, arguments, call), arguments)
    if phrase in _TASK_RUNNERS or phrase in _SCRIPT_RUNNERS:
        phrase += tuple(target for target in operands[:1] if target in _COMMON_TARGETS)
    return Finding(phrase, meanings, arguments, True)


def _is_namesake(program: str, path: str) -> bool:
    """`scripts/test` is not the shell's `test`."""
    return program in ("test", "migrate", "install") and "/" in path and not path.startswith(("/usr/", "/bin/"))


def _meanings(phrase: Phrase, operands: list[str], arguments: Arguments, call: Call) -> list[Meaning]:
    for options, meaning in _SWITCHES.get(phrase, ()):
        if arguments.has(options):
            return [meaning]
    if client := CLIENTS.get(phrase):
        return [client(arguments, call.stdin)]
    if phrase in _TASK_RUNNERS:
        return _targets(phrase[0], operands, arguments)
    if phrase in _SCRIPT_RUNNERS:
        return _package_script(operands, call)
    if phrase[0] in ("tox", "nox"):
        return _environments(arguments)
    return [_listed(phrase, operands, arguments)]


def _listed(phrase: Phrase, operands: list[str], arguments: Arguments) -> Meaning:
    match phrase:
        case ("git", "push") if arguments.has(("-d", "--delete")) or any(ref[:1] == ":" for ref in operands):
            return means.effect("deletion")
        case ("git", "branch" | "tag" | "remote") if not operands:
            return means.READS
        case ("tee" | "rm" | "touch" | "mv",) if operands:
            return means.LOCAL if all(map(is_scratch_file, operands)) else means.EDITS
        case ("cp",) if any(map(is_scratch_file, operands[-1:])):
            return means.LOCAL
        case ("docker", "compose", "run") | ("docker-compose", "run") if operands:
            return meanings_of_name(operands[0])[0]
        case ("cmake",) if "test" in operands and arguments.has(("--target", "-t")):
            return Meaning(Role.TESTS, "ctest")
        case ("go", "run") | ("cargo", "run") | ("cap",) | ("goose",) | ("setup.py",):
            return _effect_among(phrase, operands, arguments)
        case ("xcodebuild",) if "test" in operands:
            return means.TESTS
    return _TABLE.get(phrase, means.UNKNOWN)


def _effect_among(phrase: Phrase, operands: list[str], arguments: Arguments) -> Meaning:
    """For programs whose verb has no fixed place: `cap production deploy`, `go run ./cmd/migrate up`."""
    names = [*arguments.values("--bin"), *(operand.rpartition("/")[2] for operand in operands[:4])]
    if phrase == ("goose",):
        return means.UNKNOWN if {"up", "down", "redo", "reset"}.isdisjoint(names) else means.effect("migration")
    if not PASSIVE.isdisjoint(names):
        return means.UNKNOWN
    return next((meanings_of_name(name)[0] for name in names if name in _PLAIN_EFFECTS), means.UNKNOWN)


def is_scratch_file(path: str) -> bool:
    return bool(_SCRATCH.search(path))


def _qualified(meanings: list[Meaning], arguments: Arguments) -> list[Meaning]:
    """Applies the options that mean the same to every program."""
    if not arguments.options or meanings[0].role <= Role.READS:
        return meanings
    # After a package or chart, `--version` takes a value and asks for nothing.
    asks = arguments.words[-1] in (*_HELP, "-h") or arguments.has(("--help",))
    if asks:
        return [means.READS]
    if arguments.has(_DRY_RUN):
        return [means.REHEARSES]
    if arguments.has(_WATCH) and not any(meaning.role is Role.EFFECT for meaning in meanings):
        return [means.SERVES]
    return meanings


def _script(name: str, path: str, arguments: Arguments) -> list[Meaning]:
    if _SETTINGS_FILE.search(name):
        return [means.HARMLESS]
    if name.endswith(".t"):
        return [Meaning(Role.TESTS, "tap")]
    if _TEST_FOLDER.search(path) or re.search(r"[._](?:test|spec)\.\w+$", name):
        return [means.TESTS]
    meanings = meanings_of_name(_EXTENSION.sub("", name))
    first = "".join(arguments.operands[:1])
    if meanings[0].role is Role.EFFECT and (
        first in PASSIVE - {"create", "new"} or arguments.has(("--check", "--plan"))
    ):
        return [means.UNKNOWN]
    is_plain_effect = first in _PLAIN_EFFECTS and PASSIVE.isdisjoint(arguments.operands)
    is_target = "/" in path and first in _COMMON_TARGETS - _PLAIN_EFFECTS
    if meanings[0].role in (Role.UNKNOWN, Role.SERVES) and (is_plain_effect or is_target):
        meanings = meanings_of_name(first)
    # `fix_accounts.py` and `clean_bucket.sh` may reach anywhere.
    return [means.UNKNOWN if meaning.role in (Role.EDITS, Role.LOCAL) else meaning for meaning in meanings]


def _targets(program: str, operands: list[str], arguments: Arguments) -> list[Meaning]:
    if "--" in arguments.words:
        operands = [operand for operand in operands if operand in arguments.words[: arguments.words.index("--")]]
    targets = [target for target in operands[:20] if "=" not in target and not target.isdigit()]
    meanings = [meaning for target in targets for meaning in _target(program, target)]
    if program in _BUILD_TOOLS or (program in ("make", "gmake") and not targets):
        # Whatever else a build tool is asked for is most likely a thing to build.
        meanings = [means.CHECKS if meaning is means.UNKNOWN else meaning for meaning in meanings] or [means.CHECKS]
    if arguments.has(("-DskipTests", "-Dmaven.test.skip")):
        meanings = [means.CHECKS if meaning.role is Role.TESTS else meaning for meaning in meanings]
    if any(re.fullmatch(r"DRY_?RUN=(?:1|true|yes)", operand) for operand in operands):
        return [means.REHEARSES]
    return meanings or [means.UNKNOWN]


def _target(program: str, target: str) -> list[Meaning]:
    match program, target.rpartition(":")[2]:
        case ("mvn", "test" | "verify" | "integration-test"):
            return [Meaning(Role.TESTS, "surefire")]
        case ("gradle", "test" | "check"):
            return [Meaning(Role.TESTS, "gradle")]
        case ("mvn", "install") | ("make", "install"):
            return [means.CHECKS]
        case ("mvn", "deploy"):
            return [means.effect("publish")]
        case ("mvn" | "gradle", "run" | "bootRun"):
            return [means.SERVES]
        case ("gradle", name) if name.startswith("bundle"):
            return [means.CHECKS]
        case ("turbo" | "nx" | "lerna", "run" | "run-many" | "affected"):
            return []
        case ("make" | "gmake" | "ninja", name) if "." in name:
            return [means.CHECKS]
    return meanings_of_name(target)


def _package_script(operands: list[str], call: Call) -> list[Meaning]:
    if not operands:
        return [means.LOCAL]
    name = "test" if operands[0] == "t" else operands[0]
    meanings = meanings_of_name(name)
    if name not in _COMMON_TARGETS and is_listed(name) and name != "migrate" and (name,) not in _SCRIPT_RUNNERS:
        # yarn, pnpm and bun also run the programs of installed packages.
        found = look_up(name, call._replace(words=call.words[call.words.index(name, 1) :])).meanings
        return meanings if found in ([means.UNKNOWN], [means.LOCAL]) else found
    return meanings


def _environments(arguments: Arguments) -> list[Meaning]:
    """tox and nox run tests, unless every environment is named for something else."""
    options = ("-e", "-s", "--session", "--sessions")
    names = ",".join(Arguments(arguments.words, options).values(*options)).split(",")[:20]
    meanings = [meaning for name in names for meaning in meanings_of_name(name)]
    checks = any(not {"flake", "ruff", "style", "typing", "type"}.isdisjoint(words_of(name)) for name in names)
    fallback = means.CHECKS if checks and len(names) == 1 else means.TESTS
    return [fallback if meaning.role in (Role.UNKNOWN, Role.SERVES) else meaning for meaning in meanings]
