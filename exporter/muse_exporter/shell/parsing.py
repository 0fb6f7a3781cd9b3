"""Parses a command line into the simple commands that it runs, in order."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from muse_exporter.shell.syntax_tree import LONGEST_SCRIPT, parse_tree

DEEPEST_NESTING = 100
MOST_STEPS = 2000
LONGEST_PLAIN_LINE = 2000
MOST_LOOP_VALUES = 8

_PLAIN_WORD = re.compile(r"""'[^']*'|"[^"$`\\]*"|[\w./:=@,+%~*-]++""")
_PLAIN_COMMAND = re.compile(
    r"(?!(?:if|for|while|until|case|function|select|export|declare|typeset|readonly|local|set|unset(?:env)?)\b)"
    rf"([\w./-]++(?: +(?:{_PLAIN_WORD.pattern}))*?)(?: 2>&1)?( && | \| |\Z)"
)
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)(?:\[[@*]\])?(?::?[-=]([^{}]{0,200}))?\})")
_ESCAPED = re.compile(r"\\\n|\\(.)")
_ESCAPED_IN_QUOTES = re.compile(r'\\\n|\\(["\\$`])')
_NOT_A_FILE = re.compile(r"/dev/|[\d-]$")
_DISCARDS_ERRORS = re.compile(r"(?:2|&)>>? ?/dev/null|> ?/dev/null +2>&1")
_LEAVES = frozenset(("comment", "word", "raw_string", "number", "simple_expansion", "string_content"))
_SEQUENCES = frozenset(("program", "compound_statement", "subshell", "do_group"))


class Invocation(NamedTuple):
    """One simple command, with quotes removed and known variables filled in."""

    words: tuple[str, ...]
    stdin: str | None = None
    """The text that it is given. Empty where that comes from a file or another program."""
    writes_to: str | None = None
    masked: bool = False
    """The line's exit code can be 0 although this command failed."""
    detached: bool = False
    """Started with `&`."""
    awaited: bool = False
    """A later `wait` holds the line until it ends."""
    silenced: bool = False
    """Its errors are thrown away."""
    place: tuple[str, ...] = ()
    """The folders, hosts and containers that it was moved to."""
    environment: tuple[str, ...] = ()
    remote: bool = False
    """It runs on another machine."""
    computed: bool = False
    """The program's name came out of a variable, so it may be anything."""


class Script(NamedTuple):
    """The simple commands of a line or script."""

    calls: list[Invocation]
    complete: bool
    """False where a limit or a syntax error may have hidden a command, or made one of mere text."""


def parse(text: str) -> Script:
    if len(text) <= LONGEST_PLAIN_LINE and (calls := _plain_calls(text)):
        return Script(calls, complete=True)
    syntax = parse_tree(text)
    walk = _TreeWalker(syntax.source)
    walk.visit(syntax.root, masked=False)
    return Script(walk.calls, syntax.complete and walk.complete)


def _plain_calls(text: str) -> list[Invocation] | None:
    """Splits a line of literal words joined by `&&` and `|`, as most are, without the parser. None for any other."""
    walk, position, stdin = _TreeWalker(b""), 0, None
    while match := _PLAIN_COMMAND.match(text, position):
        words = [word[1:-1] if word[0] in "'\"" else word for word in _PLAIN_WORD.findall(match[1])]
        is_piped = match[2] == " | "
        walk.add(Invocation(tuple(words), stdin, masked=is_piped))
        if not match[2]:
            return walk.calls
        position, stdin = match.end(), _printed_by(walk.calls[-1]) if is_piped else None
    return None


class _TreeWalker:
    """Collects the simple commands of a syntax tree, following variables, functions, `cd` and `set -e`."""

    def __init__(self, source: bytes) -> None:
        self.calls: list[Invocation] = []
        self.complete = True
        self._source = source
        self._variables: dict[str, str] = {}
        self._functions: dict[str, Node] = {}
        self._exported: tuple[str, ...] = ()
        self._place: tuple[str, ...] = ()
        self._exits_on_error = self._pipes_fail = False
        self._depth = self._steps = 0

    def visit(self, node: Node, *, masked: bool) -> None:
        kind = node.type
        if kind in _LEAVES:
            return
        self._steps += 1
        if self._depth >= DEEPEST_NESTING or self._steps > MOST_STEPS:
            self.complete = False
            return
        self._depth += 1
        if kind in _SEQUENCES:
            self._sequence(node, masked)
        elif handler := _HANDLERS.get(kind):
            handler(self, node, masked)
        else:
            for child in node.named_children:
                self.visit(child, masked=True)
        self._depth -= 1

    def add(self, call: Invocation) -> None:
        if self._place or self._exported:
            call = call._replace(place=self._place, environment=self._exported + call.environment)
        self.calls.append(call)
        match call.words:
            case ("cd" | "pushd", *_, folder) if not folder.startswith(("/", "~", "$")):
                self._place += (folder.strip("./"),) if folder.strip("./") else ()
            case ("wait", *_):
                self.calls[:] = [each._replace(awaited=True) if each.detached else each for each in self.calls]
            case ("set", *options):
                self._exits_on_error |= any(re.fullmatch(r"-[a-z]*e[a-z]*|errexit", option) for option in options)
                self._exits_on_error &= "+e" not in options
                self._pipes_fail |= "pipefail" in options

    def _sequence(self, node: Node, masked: bool) -> None:
        place = self._place
        statements = [child for child in node.named_children if child.type != "comment"]
        for number, statement in enumerate(statements, 1):
            first = len(self.calls)
            ignored = number < len(statements) and (not self._exits_on_error or statement.type == "list")
            self.visit(statement, masked=masked or ignored)
            if self._source[statement.end_byte : statement.end_byte + 4].lstrip().startswith(b"&"):
                self.calls[first:] = [call._replace(masked=True, detached=True) for call in self.calls[first:]]
        if node.type == "subshell":
            self._place = place

    def _list(self, node: Node, masked: bool) -> None:
        # `a && b && c` nests to the left; unrolled, a long chain does not count as deep.
        operands = []
        while node.type == "list" and len(children := node.children) >= 3:
            operands.append((children[-1], masked))
            masked = masked or children[1].type == "||"
            node = children[0]
        for operand, operand_masked in ((node, masked), *reversed(operands)):
            self.visit(operand, masked=operand_masked)

    def _pipeline(self, node: Node, masked: bool) -> None:
        stages = node.named_children
        for number, stage in enumerate(stages, 1):
            first = len(self.calls)
            self.visit(stage, masked=masked or (number < len(stages) and not self._pipes_fail))
            if (number > 1 or stage.start_byte > node.start_byte) and 0 < first < len(self.calls):
                self._amend(stdin=self.calls[-1].stdin or _printed_by(self.calls[first - 1]))

    def _command(self, node: Node, masked: bool) -> None:
        words: list[str] = []
        environment, redirects = [], []
        for child in node.named_children:
            kind = child.type
            if kind == "variable_assignment":
                environment.append("=".join(self._assigned(child)))
            elif kind.endswith("_redirect"):
                redirects.append(child)
            else:
                words += self._words(child.named_children[0] if kind == "command_name" and child.child_count else child)
        if words and words[0] in self._functions:
            self.visit(self._functions[words[0]], masked=masked)
        elif words:
            name = node.child_by_field_name("name")
            computed = name is None or "$" in self._text(name).rpartition("/")[2]
            self.add(Invocation(tuple(words), masked=masked, environment=tuple(environment), computed=computed))
            for redirect in redirects:
                self._redirect(redirect, masked)

    def _redirected(self, node: Node, masked: bool) -> None:
        first = len(self.calls)
        for child in node.named_children:
            if not child.type.endswith("_redirect"):
                self.visit(child, masked=masked)
                continue
            if len(self.calls) == first:
                self.add(Invocation((":",)))
            self._redirect(child, masked)

    def _redirect(self, node: Node, masked: bool) -> None:
        if node.type == "heredoc_redirect":
            self._heredoc(node, masked)
            return
        last = len(self.calls) - 1
        parts = [child for child in node.named_children if child.type != "file_descriptor"]
        # The grammar files the arguments that follow a redirection under it.
        target, *arguments = [self._value(part) for part in parts] or ["-"]
        call = self.calls[last]
        call = call._replace(words=(*call.words, *arguments)) if arguments else call
        if node.type == "herestring_redirect":
            call = call._replace(stdin=target)
        elif self._source[node.start_byte : node.start_byte + 1] == b"<":
            call = call._replace(stdin="")
        elif not _NOT_A_FILE.match(target):
            call = call._replace(writes_to=target)
        elif _DISCARDS_ERRORS.match(self._source[node.start_byte : node.end_byte + 9].decode(errors="replace")):
            call = call._replace(silenced=True)
        self.calls[last] = call

    def _heredoc(self, node: Node, masked: bool) -> None:
        children = node.named_children
        bodies = [child for child in children if child.type == "heredoc_body"]
        self._amend(stdin=self._text(bodies[0]) if bodies else "")
        # The grammar files the rest of the heredoc's first line under it.
        for child in children:
            if child.type == "file_redirect":
                self._redirect(child, masked)
            elif child.type in ("word", "string", "raw_string"):
                self._amend(words=(*self.calls[-1].words, self._value(child)))
            else:
                if child.type == "pipeline" and not self._pipes_fail:
                    self._amend(masked=True)
                self.visit(child, masked=masked)

    def _assignment(self, node: Node, masked: bool) -> None:
        name, value = self._assigned(node)
        self._variables[name] = value

    def _declaration(self, node: Node, masked: bool) -> None:
        for child in node.named_children:
            if child.type == "variable_assignment":
                name, value = self._assigned(child)
                self._variables[name] = value
                self._exported += (f"{name}={value}",)

    def _function(self, node: Node, masked: bool) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name and body:
            self._functions[self._text(name)] = body

    def _loop(self, node: Node, masked: bool) -> None:
        variable, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        values = [word for value in node.children_by_field_name("value") for word in self._words(value)]
        if variable and body:
            for value in values[:MOST_LOOP_VALUES] or ["$@"]:
                self._variables[self._text(variable)] = value
                self.visit(body, masked=True)

    def _amend(self, **fields: object) -> None:
        self.calls[-1] = self.calls[-1]._replace(**fields)  # type: ignore[arg-type]

    def _assigned(self, node: Node) -> tuple[str, str]:
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        return self._text(name) if name else "", self._value(value) if value else ""

    def _words(self, node: Node) -> Iterator[str]:
        value = self._value(node)
        splits = node.type in ("simple_expansion", "expansion") or self._text(node).endswith('[@]}"')
        yield from value.split() if splits else (value,)

    def _value(self, node: Node) -> str:
        kind, text = node.type, self._text(node)
        if kind == "word":
            return _ESCAPED.sub(r"\1", text) if "\\" in text else text
        if kind in ("raw_string", "ansi_c_string"):
            return text.removeprefix("$")[1:-1]
        if kind in ("concatenation", "array") and self._depth < DEEPEST_NESTING:
            return (" " if kind == "array" else "").join(map(self._value, node.named_children))[:LONGEST_SCRIPT]
        self.visit(node, masked=True)
        if kind == "string":
            text = _ESCAPED_IN_QUOTES.sub(r"\1", text[1:-1])
        return _VARIABLE.sub(self._filled_in, text, count=20)[:LONGEST_SCRIPT]

    def _filled_in(self, match: re.Match[str]) -> str:
        return self._variables.get(match[1] or match[2], match[0] if match[3] is None else match[3])

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")


_HANDLERS = {
    "command": _TreeWalker._command,
    "list": _TreeWalker._list,
    "pipeline": _TreeWalker._pipeline,
    "redirected_statement": _TreeWalker._redirected,
    "variable_assignment": _TreeWalker._assignment,
    "declaration_command": _TreeWalker._declaration,
    "function_definition": _TreeWalker._function,
    "for_statement": _TreeWalker._loop,
}


def _printed_by(call: Invocation) -> str:
    """What a stage of a pipeline hands to the next, or nothing where that cannot be told."""
    if call.words[0] in ("echo", "printf"):
        return " ".join(call.words[1:])
    return (call.stdin or "") if call.words == ("cat",) else ""
