"""Classifies a shell command line as a test run, a check, a server or an outside effect."""

import fnmatch
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import dropwhile
from operator import attrgetter

from msgspec import Struct

from muse_exporter.model.ci import WAITING_PROGRAMS
from muse_exporter.model.commands import Command, Effect, TestLine
from muse_exporter.model.vocabulary import Phase
from muse_exporter.settings.model import CommandPatterns
from muse_exporter.shell import parsing, pushes, test_lines
from muse_exporter.shell.clients import curl_reports_http_errors
from muse_exporter.shell.effects import make_effect, target_of
from muse_exporter.shell.parsing import Invocation
from muse_exporter.shell.recognition import (
    DRY_RUN_VARIABLE,
    Recognition,
    is_listed,
    is_scratch_file,
    program_of,
    recognise,
)
from muse_exporter.shell.rules import actions
from muse_exporter.shell.rules.actions import Action, Role
from muse_exporter.shell.rules.effect_programs import TARGET_VARIABLES
from muse_exporter.shell.rules.notation import word_set
from muse_exporter.shell.wrappers import unwrap

CACHED_LINES = 4096
LONGEST_CACHED_LINE = 2048
MOST_WRAPPERS = 12
MOST_SCRIPTS = 20
FALLBACK_NAME = "shell"

_PROGRAM_NAME = re.compile(r"(?!.*\d{5})[A-Za-z_][\w.+-]{0,31}", re.ASCII)
_FILTERS = word_set("head tail tee cat grep sed jq")
_role_of = attrgetter("role")
_PHASES = {
    Role.TESTS: Phase.TESTING,
    Role.COMMITS: Phase.INTEGRATING,
    Role.INTEGRATES: Phase.INTEGRATING,
    Role.CHECKS: Phase.VERIFYING,
    Role.EDITS: Phase.IMPLEMENTING,
}


class _Part(Struct, frozen=True, gc=False):
    """What one simple command of a line does."""

    program: str
    role: Role
    runner: str | None = None
    effect: Effect | None = None
    detached: bool = False
    names_pull_request: bool = False
    switches_to: str | None = None
    call: Invocation | None = None


class Classifier:
    """Turns command lines into `Command`s, by the user's patterns and then the built-in tables. Thread-safe."""

    def __init__(self, patterns: CommandPatterns) -> None:
        globs = {
            **{actions.effect(kind): globs for kind, globs in patterns.effects.items()},
            actions.TESTS: patterns.tests,
            actions.CHECKS: patterns.checks,
            actions.SERVES: patterns.servers,
            actions.HARMLESS: patterns.harmless,
        }
        self._patterns = [(_compile_globs(texts), action) for action, texts in globs.items() if texts]
        self._cached = lru_cache(CACHED_LINES)(self._classify)

    def classify(self, command_line: str) -> Command:
        return (self._cached if len(command_line) <= LONGEST_CACHED_LINE else self._classify)(command_line)

    def _classify(self, command_line: str) -> Command:
        return _combine(list(_LineSplitter(self._patterns).script(command_line.strip(), Invocation(()), None, 0)))


def _compile_globs(globs: tuple[str, ...]) -> re.Pattern[str]:
    """Joins globs into one pattern. A glob covers a command's first words, so any further words may follow."""
    tidy = [" ".join(glob.split()).removeprefix("./") for glob in globs]
    return re.compile("|".join(fnmatch.translate(glob + rest) for glob in tidy for rest in ("", " *")))


class _LineSplitter:
    """Splits one line into parts, through wrappers and nested scripts.

    `alias` is the name to give a program whose own name may be something private.
    """

    def __init__(self, patterns: list[tuple[re.Pattern[str], Action]]) -> None:
        self._patterns = patterns
        self._scripts = 0

    def script(self, text: str, outer: Invocation, alias: str | None, depth: int) -> Iterator[_Part]:
        self._scripts += 1
        calls, complete = parsing.parse(text) if self._scripts <= MOST_SCRIPTS else ([], False)
        if not complete:
            alias = alias or FALLBACK_NAME
            yield _Part(alias, Role.UNKNOWN)
        for call in calls:
            if outer.words:
                call = call._replace(
                    stdin=outer.stdin if call.stdin is None else call.stdin,
                    masked=call.masked or outer.masked,
                    detached=call.detached or outer.detached,
                    awaited=call.awaited or outer.awaited,
                    silenced=call.silenced or outer.silenced,
                    remote=outer.remote,
                    place=outer.place + call.place,
                    environment=outer.environment + call.environment,
                )
            parts = list(self._call(call, alias, depth))
            yield from parts
            if call.writes_to is not None and parts:
                authored = parts[0].role <= Role.READS and not (call.remote or is_scratch_file(call.writes_to))
                yield _Part(parts[0].program, Role.EDITS if authored else Role.LOCAL)

    def _call(self, call: Invocation, alias: str | None, depth: int) -> Iterator[_Part]:
        program = program_of(call.words[0])
        if call.computed or "://" in call.words[0]:
            alias = alias or FALLBACK_NAME
        chosen = self._configured_action(program, call)
        inner = unwrap(program, call) if chosen is None and depth < MOST_WRAPPERS else None
        if inner is None:
            recognised = recognise(program, call)
            recognised.actions = [chosen] if chosen else recognised.actions
            yield from _parts(recognised, call, alias)
            return
        if not inner.nameable:
            alias = alias or ("source" if program == "." else program)
        if inner.script is None:
            parts = list(self._call(inner.call, alias, depth + 1))
        else:
            parts = list(self.script(inner.script, inner.call, alias, depth + 1))
        if program == "muse-exporter" and parts and all(part.role is not Role.TESTS for part in parts):
            wrapped = max(parts, key=_role_of)
            yield _Part(wrapped.program, Role.TESTS, call=wrapped.call or call)
            parts = [part for part in parts if part.role not in (Role.SERVES, Role.UNKNOWN)]
        yield from parts

    def _configured_action(self, program: str, call: Invocation) -> Action | None:
        if not self._patterns:
            return None
        spellings = [" ".join((first, *call.words[1:]))[:1000] for first in (call.words[0].removeprefix("./"), program)]
        return next((action for pattern, action in self._patterns if any(map(pattern.match, spellings))), None)


def _parts(recognised: Recognition, call: Invocation, alias: str | None) -> Iterator[_Part]:
    program = " ".join(recognised.phrase) if recognised.listed else alias or _public_name(recognised.phrase[0])
    branch = None if call.remote else pushes.branch_switched_to(recognised.phrase, call.words)
    detached = call.detached or (recognised.phrase == ("ssh",) and recognised.arguments.has(("-f",)))
    names_pull_request = _names_pull_request(recognised)
    for action in recognised.actions:
        if call.remote and action.role in (Role.LOCAL, Role.EDITS, Role.INTEGRATES, Role.COMMITS):
            action = actions.effect("deploy")
        if action.role is not Role.EFFECT:
            yield _Part(program, action.role, action.detail, None, detached, names_pull_request, branch, call)
        elif any(map(DRY_RUN_VARIABLE.fullmatch, call.environment)) and not recognised.listed:
            yield _Part(program, Role.DRY_RUN, call=call)
        else:
            effect = _effect(action, recognised, call, program)
            yield _Part(program, Role.EFFECT, None, effect, call.detached, names_pull_request, call=call)


def _public_name(program: str) -> str:
    plain = is_listed(program) or _PROGRAM_NAME.fullmatch(program)
    return program if plain else FALLBACK_NAME


def _effect(action: Action, recognised: Recognition, call: Invocation, program: str) -> Effect:
    if action.target:
        target = (*recognised.phrase, *action.target)
    else:
        target = (*target_of(recognised.phrase, recognised.arguments), call.stdin or "")
    # Git and the forges act on the repository from any of its folders, and a URL is the same from anywhere.
    place = () if recognised.phrase[0] in ("git", "gh", "glab", "curl") else call.place
    variables = sorted({variable for variable in call.environment if re.match(TARGET_VARIABLES, variable)})
    masked = call.masked or (recognised.phrase == ("curl",) and not curl_reports_http_errors(call.words))
    masked |= recognised.phrase[0] in ("http", "https", "psql")
    effect = make_effect(str(action.detail), program, (*target, *place, *variables), masked=masked)
    if (call.detached and not call.awaited) or (call.masked and call.silenced):
        effect = replace(effect, unobserved=True)
    return pushes.with_destination(effect, recognised.arguments) if recognised.phrase == ("git", "push") else effect


def _names_pull_request(recognised: Recognition) -> bool:
    match recognised.phrase:
        case ("gh", "pr", "create" | "new") | ("glab", "mr", "create") | ("hub", "pull-request"):
            return True
        case ("gh", "pr", "view" | "edit" | "ready" | "merge") | ("glab", "mr", "view"):
            return len(recognised.arguments.operands) == 2
    return False


def _combine(parts: list[_Part]) -> Command:
    """Merges the parts of a line into one command, which is named after the part with the highest role."""
    roles = {part.role for part in parts}
    ends = not roles.isdisjoint((Role.TESTS, Role.CHECKS, Role.EFFECT))
    serves = Role.SERVES in roles and _keeps_serving(parts, ends=ends)
    candidates = [part for part in parts if serves or part.role is not Role.SERVES]
    effects = _effects(parts) if Role.EFFECT in roles else ()
    return Command(
        program=max(candidates, key=_role_of).program if candidates else FALLBACK_NAME,
        phase=_phase(roles, effects),
        runs_tests=Role.TESTS in roles,
        runner=next((part.runner for part in parts if part.runner), None),
        ends_by_itself=ends and not serves,
        test_line=_test_line(parts) if Role.TESTS in roles else None,
        serves=serves,
        commits=Role.COMMITS in roles,
        edits_files=Role.EDITS in roles,
        read_only=roles <= {Role.HARMLESS, Role.READS},
        names_pull_request=any(part.names_pull_request for part in parts),
        waits_for_ci=any(part.program in WAITING_PROGRAMS and not part.detached for part in parts),
        switches_to=next((part.switches_to for part in reversed(parts) if part.switches_to), None),
        effects=effects,
        unknown_programs=tuple(dict.fromkeys(part.program for part in parts if part.role is Role.UNKNOWN)),
    )


def _keeps_serving(parts: list[_Part], *, ends: bool) -> bool:
    """A server sent to the background for the sake of a test run or a script does not keep the line from ending."""
    after_server = dropwhile(lambda part: part.role is not Role.SERVES, parts)
    has_job = ends or any(part.role is Role.UNKNOWN and not part.detached for part in after_server)
    return any(part.role is Role.SERVES and not (part.detached and has_job) for part in parts)


def _test_line(parts: list[_Part]) -> TestLine:
    tests = {index: part.call for index, part in enumerate(parts) if part.role is Role.TESTS and part.call}
    following = parts[max(tests) + 1 :]
    calls = [part.call for part in following if part.call and part.call not in tests.values()]
    edits = any(part.role is Role.EDITS for part in following)
    return test_lines.describe(parts[min(tests)].program, list(tests.values()), calls, edits=edits)


def _effects(parts: list[_Part]) -> tuple[Effect, ...]:
    """Lists a line's distinct effects, with each push tied to the branch that is checked out at that point."""
    last = [part for part in parts if part.effect or not (part.role is Role.HARMLESS or part.program in _FILTERS)][-1]
    effects: list[Effect] = []
    branch = None
    for part in parts:
        branch = part.switches_to or branch
        if part.effect:
            effects += pushes.on_branch((replace(part.effect, last=part is last),), branch)
    return tuple({(effect.identity, effect.follows_head): effect for effect in effects}.values())


def _phase(roles: set[Role], effects: tuple[Effect, ...]) -> Phase | None:
    if effects and any(effect.kind in ("push", "pull_request") for effect in effects):
        roles = roles | {Role.INTEGRATES}
    for role, phase in _PHASES.items():
        if role in roles:
            return phase
    return Phase.READING if roles - {Role.HARMLESS} == {Role.READS} else None
