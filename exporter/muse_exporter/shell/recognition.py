"""Finds what one simple command does, from the tables or else from its name. Its wrappers are already removed."""

import re

from msgspec import Struct

from muse_exporter.shell.arguments import Arguments, unbundled
from muse_exporter.shell.clients import CLIENTS
from muse_exporter.shell.parsing import Invocation
from muse_exporter.shell.rules import actions, local_programs
from muse_exporter.shell.rules.actions import Action, Role
from muse_exporter.shell.rules.effect_programs import EFFECTS
from muse_exporter.shell.rules.notation import Phrase, phrases, word_set
from muse_exporter.shell.rules.script_names import PREPARING_WORDS, actions_of_name, words_of

_TABLE = {
    phrase: action
    for action, text in (
        *local_programs.PROGRAMS.items(),
        *((actions.effect(kind), text) for kind, text in EFFECTS.items()),
    )
    for phrase in phrases(text)
}
_TASK_RUNNERS = set(phrases(local_programs.TASK_RUNNERS))
_SCRIPT_RUNNERS = set(phrases(local_programs.SCRIPT_RUNNERS))
_SWITCHES: dict[Phrase, list[tuple[frozenset[str], Action]]] = {}
_WITH_VALUE: dict[str, frozenset[str]] = {}
for _text, _options, _action in local_programs.SWITCHES:
    for _phrase in phrases(_text):
        _SWITCHES.setdefault(_phrase, []).insert(0, (word_set(_options), _action))
for _text, _options in local_programs.OPTIONS_WITH_VALUE.items():
    for (_program,) in phrases(_text):
        _WITH_VALUE[_program] = _WITH_VALUE.get(_program, frozenset()) | word_set(_options)
_PHRASES = {*_TABLE, *_TASK_RUNNERS, *_SCRIPT_RUNNERS, *_SWITCHES, *CLIENTS}
_KNOWN_PROGRAMS = {phrase[0] for phrase in _PHRASES} | {"python", "ruby", "java"}
_LONGEST_PHRASE = max(map(len, _PHRASES))

DRY_RUN_VARIABLE = re.compile(r"DRY_?RUN=(?:1|true|yes)")

_HELP = word_set("--help -help -h --version")
_DRY_RUN_OPTIONS = word_set(
    "--dry-run --dryrun --dry -dry-run --dry_run --dryRun --noop --what-if -WhatIf -DdryRun --pretend --preview-only "
    "--no-execute --no-execute-changeset"
)
_WATCH = word_set("--watch --watchAll --watch-all")
_BUNDLING = word_set("sed perl tail journalctl rsync ssh")
_SERVER_IMAGES = word_set(local_programs.SERVER_IMAGES)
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


class Recognition(Struct, gc=False):
    """A simple command's program and subcommands, and what they do."""

    phrase: Phrase
    actions: list[Action]
    arguments: Arguments
    listed: bool
    """The phrase is from our tables, so it cannot hold anything private."""


def program_of(word: str) -> str:
    """The program that a command's first word names, without its folder, version or `.exe`."""
    name = word.rpartition("/")[2].removesuffix(".exe")
    if name.find("@") > 0:
        name = name.partition("@")[0]
    return "python" if _PYTHON.fullmatch(name) else local_programs.ALIASES.get(name, name)


def is_listed(program: str) -> bool:
    """Whether the rules know this program, or this phrase such as `git push`."""
    return program in _KNOWN_PROGRAMS or tuple(program.split(" ")) in _PHRASES


def recognise(program: str, call: Invocation) -> Recognition:
    """Finds the longest listed phrase that `call` starts with. An unlisted program is judged as a script."""
    words = [word for word in call.words[1:] if word[:1] != "+"] if program == "cargo" else call.words[1:]
    with_value = _WITH_VALUE.get(program, ())
    bundles = program in _BUNDLING or (program == "git" and "push" in words)
    arguments = Arguments(unbundled(words, with_value) if bundles else words, with_value)
    if not is_listed(program) or _is_project_script(program, call.words[0]):
        return Recognition(
            (program,),
            _apply_common_options(_script_actions(program, call.words[0], arguments), arguments),
            arguments,
            False,
        )
    phrase = (program, *arguments.operands[: _LONGEST_PHRASE - 1])
    while len(phrase) > 1 and phrase not in _PHRASES:
        phrase = phrase[:-1]
    operands = arguments.operands[len(phrase) - 1 :]
    found = _apply_common_options(_listed_actions(phrase, operands, arguments, call), arguments)
    if phrase in _TASK_RUNNERS or phrase in _SCRIPT_RUNNERS:
        phrase += tuple(target for target in operands[:1] if target in _COMMON_TARGETS)
    return Recognition(phrase, found, arguments, True)


def _is_project_script(program: str, path: str) -> bool:
    """Whether `path` only shares a listed program's name, as `scripts/test` does with the shell's `test`."""
    return program in ("test", "migrate", "install") and "/" in path and not path.startswith(("/usr/", "/bin/"))


def _listed_actions(phrase: Phrase, operands: list[str], arguments: Arguments, call: Invocation) -> list[Action]:
    for options, action in _SWITCHES.get(phrase, ()):
        if arguments.has(options) and _own_arguments(phrase, arguments).has(options):
            return [action]
    if client := CLIENTS.get(phrase):
        return [client(arguments, call.stdin)]
    if phrase in _TASK_RUNNERS:
        return _task_runner_actions(phrase[0], operands, arguments)
    if phrase in _SCRIPT_RUNNERS:
        return _package_script_actions(operands, call)
    if phrase[0] in ("tox", "nox"):
        return _tox_actions(arguments)
    return [_table_action(phrase, operands, arguments)]


def _own_arguments(phrase: Phrase, arguments: Arguments) -> Arguments:
    """What follows a subcommand. The `-f` of `docker compose -f FILE logs` is not that of `logs -f`."""
    start = arguments.words.index(phrase[-1]) + 1 if phrase[1:] else 0
    return Arguments(arguments.words[start:], _WITH_VALUE.get(phrase[0], ()))


def _table_action(phrase: Phrase, operands: list[str], arguments: Arguments) -> Action:
    match phrase:
        case ("git", "push") if arguments.has(("-d", "--delete")) or any(ref[:1] == ":" for ref in operands):
            return actions.effect("deletion")
        case ("git", "branch" | "tag" | "remote") if not operands:
            return actions.READS
        case ("tee" | "rm" | "touch" | "mv",) if operands:
            return actions.LOCAL if all(map(is_scratch_file, operands)) else actions.EDITS
        case ("cp",) if any(map(is_scratch_file, operands[-1:])):
            return actions.LOCAL
        case ("docker", "compose", "run") | ("docker-compose", "run") if operands:
            return actions_of_name(operands[0])[0]
        case ("docker" | "podman", "run") if _runs_a_server(operands, arguments):
            return actions.SERVES
        case ("sleep",) if operands in (["infinity"], ["inf"]):
            return actions.SERVES
        case ("cmake",) if "test" in operands and arguments.has(("--target", "-t")):
            return Action(Role.TESTS, "ctest")
        case ("go", "run") | ("cargo", "run") | ("cap",) | ("goose",) | ("setup.py",):
            return _effect_among(phrase, operands, arguments)
        case ("xcodebuild",) if "test" in operands:
            return actions.TESTS
    return _TABLE.get(phrase, actions.UNKNOWN)


def _runs_a_server(operands: list[str], arguments: Arguments) -> bool:
    """Whether a container that is given no command stays attached to a well-known server."""
    image = next((operand for operand in reversed(operands) if "=" not in operand), "")
    is_detached = Arguments(unbundled(arguments.words, ("-e", "-v"))).has(("-d", "--detach"))
    return not is_detached and program_of(image).partition(":")[0] in _SERVER_IMAGES


def _effect_among(phrase: Phrase, operands: list[str], arguments: Arguments) -> Action:
    """Finds the effect of a program whose verb has no fixed place: `cap production deploy`, `go run ./migrate up`."""
    names = [*arguments.values("--bin"), *(operand.rpartition("/")[2] for operand in operands[:4])]
    if phrase == ("goose",):
        return actions.UNKNOWN if {"up", "down", "redo", "reset"}.isdisjoint(names) else actions.effect("migration")
    if not PREPARING_WORDS.isdisjoint(names):
        return actions.UNKNOWN
    return next((actions_of_name(name)[0] for name in names if name in _PLAIN_EFFECTS), actions.UNKNOWN)


def is_scratch_file(path: str) -> bool:
    """Whether the path is temporary, a log or build output, so that writing to it is not an edit."""
    return bool(_SCRATCH.search(path))


def _apply_common_options(found: list[Action], arguments: Arguments) -> list[Action]:
    """Applies the options that mean the same to every program."""
    if not arguments.options or found[0].role <= Role.READS:
        return found
    # After a package or chart, `--version` takes a value and asks for nothing.
    if arguments.words[-1] in _HELP or arguments.has(("--help",)):
        return [actions.READS]
    if arguments.has(_DRY_RUN_OPTIONS):
        return [actions.DRY_RUN]
    if arguments.has(_WATCH) and not any(action.role is Role.EFFECT for action in found):
        return [actions.SERVES]
    return found


def _script_actions(name: str, path: str, arguments: Arguments) -> list[Action]:
    if _SETTINGS_FILE.search(name):
        return [actions.HARMLESS]
    if name.endswith(".t"):
        return [Action(Role.TESTS, "tap")]
    if _TEST_FOLDER.search(path) or re.search(r"[._](?:test|spec)\.\w+$", name):
        return [actions.TESTS]
    found = actions_of_name(_EXTENSION.sub("", name))
    first = "".join(arguments.operands[:1])
    if found[0].role is Role.EFFECT and (
        first in PREPARING_WORDS - {"create", "new"} or arguments.has(("--check", "--plan"))
    ):
        return [actions.UNKNOWN]
    is_plain_effect = first in _PLAIN_EFFECTS and PREPARING_WORDS.isdisjoint(arguments.operands)
    is_target = "/" in path and first in _COMMON_TARGETS - _PLAIN_EFFECTS
    if found[0].role in (Role.UNKNOWN, Role.SERVES) and (is_plain_effect or is_target):
        found = actions_of_name(first)
    # `fix_accounts.py` and `clean_bucket.sh` may reach anywhere.
    return [actions.UNKNOWN if action.role in (Role.EDITS, Role.LOCAL) else action for action in found]


def _task_runner_actions(program: str, operands: list[str], arguments: Arguments) -> list[Action]:
    if "--" in arguments.words:
        operands = [operand for operand in operands if operand in arguments.words[: arguments.words.index("--")]]
    targets = [target for target in operands[:20] if "=" not in target and not target.isdigit()]
    found = [action for target in targets for action in _target_actions(program, target)]
    if program in _BUILD_TOOLS or (program in ("make", "gmake") and not targets):
        # Whatever else a build tool is asked for is most likely a thing to build.
        found = [actions.CHECKS if action is actions.UNKNOWN else action for action in found] or [actions.CHECKS]
    if arguments.has(("-DskipTests", "-Dmaven.test.skip")):
        found = [actions.CHECKS if action.role is Role.TESTS else action for action in found]
    if any(map(DRY_RUN_VARIABLE.fullmatch, operands)):
        return [actions.DRY_RUN]
    return found or [actions.UNKNOWN]


def _target_actions(program: str, target: str) -> list[Action]:
    match program, target.rpartition(":")[2]:
        case ("mvn", "test" | "verify" | "integration-test"):
            return [Action(Role.TESTS, "surefire")]
        case ("gradle", "test" | "check"):
            return [Action(Role.TESTS, "gradle")]
        case ("mvn", "install") | ("make", "install"):
            return [actions.CHECKS]
        case ("mvn", "deploy"):
            return [actions.effect("publish")]
        case ("mvn" | "gradle", "run" | "bootRun"):
            return [actions.SERVES]
        case ("gradle", name) if name.startswith("bundle"):
            return [actions.CHECKS]
        case ("turbo" | "nx" | "lerna", "run" | "run-many" | "affected"):
            return []
        case ("make" | "gmake" | "ninja", name) if "." in name:
            return [actions.CHECKS]
    return actions_of_name(target)


def _package_script_actions(operands: list[str], call: Invocation) -> list[Action]:
    if not operands:
        return [actions.LOCAL]
    name = "test" if operands[0] == "t" else operands[0]
    found = actions_of_name(name)
    if name not in _COMMON_TARGETS and is_listed(name) and name != "migrate" and (name,) not in _SCRIPT_RUNNERS:
        # yarn, pnpm and bun also run the programs of installed packages.
        as_program = recognise(name, call._replace(words=call.words[call.words.index(name, 1) :])).actions
        return found if as_program in ([actions.UNKNOWN], [actions.LOCAL]) else as_program
    return found


def _tox_actions(arguments: Arguments) -> list[Action]:
    """Takes tox and nox to run tests, unless every environment is named for something else."""
    options = ("-e", "-s", "--session", "--sessions")
    names = ",".join(Arguments(arguments.words, options).values(*options)).split(",")[:20]
    found = [action for name in names for action in actions_of_name(name)]
    checks = any(not {"flake", "ruff", "style", "typing", "type"}.isdisjoint(words_of(name)) for name in names)
    fallback = actions.CHECKS if checks and len(names) == 1 else actions.TESTS
    return [fallback if action.role in (Role.UNKNOWN, Role.SERVES) else action for action in found]
