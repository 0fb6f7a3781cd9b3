"""Finds the command inside one that only runs it, such as `sudo`, `uv run`, `ssh` or `bash -c`."""

import re
from typing import NamedTuple

from muse_exporter.shell.arguments import unbundled
from muse_exporter.shell.parsing import Invocation
from muse_exporter.shell.rules.notation import Phrase, phrases, word_set


class Wrapper(NamedTuple):
    """How to read the words between a wrapper's name and the command that it runs."""

    with_value: str = ""
    """Its options that take a value."""
    operands: int = 0
    """How many operands come before the command."""
    moves: bool = False
    """Its operand is the host or container where the command runs."""
    remote: bool = False
    """The command runs on another machine."""
    script_options: str = ""
    """Options whose value is a command line."""
    joins: bool = False
    """It joins the remaining words into a command line."""


_CONTAINER = Wrapper(
    "-e --env --env-file -v --volume --mount -w --workdir -u --user -p --publish --name --network --net --platform "
    "--entrypoint -l --label -m --memory --cpus --gpus --add-host --cap-add --shm-size --pull -f --file --profile "
    "--project-name --project-directory -H --context -h --hostname --tmpfs --ipc --device --security-opt --ulimit",
    operands=1,
    moves=True,
)
_WRAPPERS = {
    "nohup|exec|builtin|command|setsid|unbuffer|chronic|caffeinate|cross-env|busybox|retry": Wrapper(),
    "time": Wrapper("-f -o --format --output"),
    "env": Wrapper("-u --unset -C --chdir", script_options="-S"),
    "sudo|doas": Wrapper("-u -g -h -p -C -D -R -T -U --user --group"),
    "timeout|gtimeout": Wrapper("-k -s --kill-after --signal", operands=1),
    "nice|ionice|stdbuf": Wrapper("-n -c -i -o -e --adjustment"),
    "taskset|chrt|chroot": Wrapper(operands=1),
    "flock": Wrapper("-w -E --timeout", operands=1, script_options="-c"),
    "xargs": Wrapper("-I -n -P -L -d -a -s -E --max-args --max-procs"),
    "xvfb-run|valgrind|strace": Wrapper("-s -n -o -e --server-args"),
    "dotenv, dotenvx|doppler|op run": Wrapper("-e -f -p -c --env-file"),
    "sshpass": Wrapper("-p -f -d"),
    "uv|poetry|pipenv|pdm|hatch|rye|pixi|pipx run, uv tool run, uvx": Wrapper(
        "--with --with-requirements --with-editable --from --python -p --project --directory --package --extra "
        "--group --only-group --no-group --env-file --index --spec -C -P -e"
    ),
    "conda|mamba|micromamba run": Wrapper("-n --name -p --prefix --cwd"),
    "coverage run": Wrapper("--source --rcfile --include --omit --data-file --context --concurrency"),
    "npx|bunx|pnpx, npm|pnpm|yarn exec, pnpm|yarn dlx, npm|bun x": Wrapper(
        "-p --package --prefix -C --dir --cwd --filter -F --workspace", script_options="-c --call"
    ),
    "nyc|c8": Wrapper("-r --reporter -x --exclude -n --include"),
    "bundle|asdf|rbenv|pyenv exec": Wrapper(),
    "rustup run, direnv|mise|aws-vault exec, yarn workspace": Wrapper(operands=1),
    "docker|podman run|exec, docker|podman compose|container run|exec, docker-compose run|exec": _CONTAINER,
    "kubectl|oc exec": Wrapper("-n --namespace -c --container --context", operands=1, moves=True, remote=True),
    "heroku run": Wrapper("-a --app", remote=True),
    "ssh": Wrapper(
        "-b -c -D -E -e -F -i -J -L -l -m -O -o -p -R -S -W", operands=1, moves=True, remote=True, joins=True
    ),
    "eval, git submodule foreach": Wrapper(joins=True),
    "pwsh|powershell": Wrapper(operands=9, script_options="-c -Command -command"),
    "su|script|nix-shell": Wrapper(operands=9, script_options="-c -qc -qec -qfc -qefc --command --run"),
    "muse-exporter test": Wrapper("--session"),
}
_BY_PHRASE = {phrase: wrapper for text, wrapper in _WRAPPERS.items() for phrase in phrases(text)}
_WITH_VALUE = {wrapper: word_set(wrapper.with_value) for wrapper in _WRAPPERS.values()}
_BY_PROGRAM = {phrase[0]: wrapper for phrase, wrapper in _BY_PHRASE.items()}
_BEGINNINGS = {phrase[:length] for phrase in _BY_PHRASE for length in range(1, len(phrase) + 1)}
_HARMLESS_SWITCHES = word_set("-- -m -i -t -it -T -y -E --rm --yes --frozen --locked --no-sync --no-install")

_WITH_SCRIPTS = word_set("uv poetry pipenv pdm hatch rye pixi")
"""Their `run test` is the project's script, not the shell's `test`."""

_SHELLS = word_set("sh bash zsh dash ksh ash fish")
_INTERPRETERS = word_set("python node tsx ts-node ruby perl php source .") | _SHELLS
_INTERPRETER_OPTIONS = word_set("-W -X -r --require --import --loader -I -o -O -euo -eo -euxo --rcfile")
_INLINE_CODE = word_set("-c -e -E -p --eval - --test --check -S -n")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


class Wrapped(NamedTuple):
    """What a wrapper runs: `call`, or the command line `script` in the circumstances of `call`."""

    call: Invocation
    script: str | None = None
    nameable: bool = True
    """False if its first word may be an argument: a script's path, or the value of an option that we do not know."""


def unwrap(program: str, call: Invocation) -> Wrapped | None:
    """Removes one wrapper or interpreter from `call`. None if `program` runs no other command."""
    if program in _INTERPRETERS:
        return _unwrap_interpreter(program, call)
    if program == "find":
        return _find_exec(call)
    if program == "trap" and " " in "".join(call.words[1:2]):  # a single word is most likely a function's name
        return Wrapped(call._replace(masked=True), call.words[1])
    if program not in _BY_PROGRAM or (program == "command" and call.words[1:2] in (("-v",), ("-V",))):
        return None
    phrase: Phrase = (program,)
    position = 1
    while phrase not in _BY_PHRASE:
        position = _after_options(call.words, position, _WITH_VALUE[_BY_PROGRAM[program]])
        phrase += call.words[position : position + 1] or ("",)
        position += 1
        if phrase not in _BEGINNINGS:
            return None
    wrapper = _BY_PHRASE[phrase]
    inner = _skip_wrapper_words(wrapper, call._replace(remote=True) if wrapper.remote else call, position)
    if inner and program in _WITH_SCRIPTS and inner.call.words[0] in ("test", "migrate"):
        return Wrapped(inner.call._replace(words=(f"./{inner.call.words[0]}", *inner.call.words[1:])), nameable=False)
    if inner and phrase == ("yarn", "workspace"):
        return Wrapped(
            inner.call._replace(words=("yarn", *inner.call.words), place=(*call.place, call.words[position]))
        )
    return inner


def _after_options(words: tuple[str, ...], position: int, with_value: frozenset[str]) -> int:
    while position < len(words) and words[position].startswith("-"):
        position += 2 if words[position] in with_value else 1
    return position


def _skip_wrapper_words(wrapper: Wrapper, call: Invocation, position: int) -> Wrapped | None:
    words, operands, nameable = call.words, wrapper.operands, True
    while position < len(words):
        word = words[position]
        position += 1
        if word in wrapper.script_options.split():
            return Wrapped(call, " ".join(words[position : position + 1]))
        if unbundled([word], _WITH_VALUE[wrapper])[-1] in _WITH_VALUE[wrapper]:
            position += 1
        elif word.startswith("-"):
            nameable &= word in _HARMLESS_SWITCHES or "=" in word
        elif operands:
            operands -= 1
            call = call._replace(place=(*call.place, word)) if wrapper.moves else call
        elif _ASSIGNMENT.match(word) and not wrapper.joins:
            call = call._replace(environment=(*call.environment, word))
        elif wrapper.joins:
            return Wrapped(call, " ".join(words[position - 1 :]), nameable)
        else:
            return Wrapped(call._replace(words=words[position - 1 :]), nameable=nameable)
    return Wrapped(call._replace(stdin=None), call.stdin) if wrapper.joins and call.stdin else None


def _unwrap_interpreter(program: str, call: Invocation) -> Wrapped | None:
    words, position = call.words, 1
    while position < len(words) and (word := words[position]).startswith("-"):
        rest = words[position + 1 :]
        if program in _SHELLS and re.fullmatch(r"-[a-z]{0,9}c[a-z]{0,9}", word):
            return Wrapped(call, next((script for script in rest if not script.startswith("-")), ""))
        if program == "python" and (module := re.fullmatch(r"-[BIOsu]*m(.*)", word)):
            words = (module[1], *rest) if module[1] else rest
            return Wrapped(call._replace(words=words), nameable=False) if words else None
        if _takes_code(program, word):
            return None
        position += 2 if word in _INTERPRETER_OPTIONS else 1
    if position < len(words):
        script = words[position] if "/" in words[position] else f"./{words[position]}"
        switches = tuple(word for word in words[1:position] if word == "--watch")
        return Wrapped(call._replace(words=(script, *words[position + 1 :], *switches)), nameable=False)
    return Wrapped(call._replace(stdin=None), call.stdin) if program in _SHELLS and call.stdin else None


def _takes_code(program: str, option: str) -> bool:
    if program in _SHELLS:
        return option == "-n"
    return option in _INLINE_CODE or (program in ("perl", "ruby") and bool(re.match(r"-[0-9anpl]*[ie]", option)))


def _find_exec(call: Invocation) -> Wrapped | None:
    actions = [position for position, word in enumerate(call.words, 1) if word in ("-exec", "-execdir", "-delete")]
    if len(actions) != 1 or call.words[actions[0] - 1] == "-delete" or actions[0] == len(call.words):
        return None
    return Wrapped(call._replace(words=call.words[actions[0] :]))
